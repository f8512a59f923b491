"""An LD block and its singular value decomposition, X/√n = UDVᵀ."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from simkit.genotypes.scaling import moments, standardised
from simkit.support.arrays import Floats, Integers, read_only

MIN_EIGENVALUE = 0.01
"""Components of the LD matrix with a smaller eigenvalue are dropped, as zqtl drops them."""
MAX_DECOMPOSED = 12_000
"""The limit on the smaller side of a block: its SNPs, or the people who give the LD."""
TILE = 2**20
"""How many dosages are held as floats at a time."""


def tiles(
    calls: Integers, *, axis: int = 0, copies: Integers | int = 1
) -> Iterator[tuple[slice, Floats]]:
    """Xᵀ/√n in pieces: of a few SNPs, or along axis 1 of a few people.

    In a Gram matrix of the pieces each SNP counts `copies` times.
    """
    mean, scale = moments(calls)
    scale *= np.sqrt(copies / calls.shape[1])
    step = max(1, TILE // calls.shape[1 - axis])
    for start in range(0, calls.shape[axis], step):
        part = slice(start, start + step)
        snps, people = (slice(None), part) if axis else (part, slice(None))
        yield part, standardised(calls[snps, people], mean[snps], scale[snps])


def to_snps(calls: Integers, values: Floats) -> Floats:
    """Xᵀ·values/√n: the z-scores of standardised phenotypes."""
    return np.concatenate([tile @ values for _, tile in tiles(calls)])


def to_people(calls: Integers, values: Floats) -> Floats:
    """X·values/√n."""
    total = np.zeros((calls.shape[1], *values.shape[1:]))
    for rows, tile in tiles(calls):
        total += tile.T @ values[rows]
    return total


@dataclass(frozen=True, eq=False)
class LDBlock:
    """The reference genotypes of a block, and the components of their LD matrix R = VD²Vᵀ."""

    calls: Integers
    """SNPs × people, int8: copies of the effect allele, negative where missing."""
    basis: Floats
    """U: people × components."""
    eigenvalues: Floats
    """D², largest first."""
    burden: Floats
    """DVᵀ1, signed by minor allele: the whitened z-scores of an equal effect of every one."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, read_only(value))

    @classmethod
    def decompose(cls, calls: Integers) -> Self:
        """Decompose SNPs × people through the smaller of their two Gram matrices."""
        calls = np.ascontiguousarray(calls, dtype=np.int8)
        eigenvalues, basis = _components(calls)
        major = moments(calls)[0] > 1 + 1e-12
        burden = to_people(calls, np.where(major, -1.0, 1.0)) @ basis
        return cls(calls, basis, eigenvalues, burden)

    @property
    def rank(self) -> int:
        return len(self.eigenvalues)

    @cached_property
    def genotypes(self) -> Floats:
        """X: people × SNPs, standardised."""
        return read_only(standardised(self.calls, *moments(self.calls))).T

    @cached_property
    def ld(self) -> Floats:
        """R: the SNPs' correlation matrix, with no component dropped."""
        return read_only(self.genotypes.T @ self.genotypes / self.calls.shape[1])

    def coordinates(self, values: Floats) -> Floats:
        """Uᵀ·values, for values with a row for each person."""
        return self.basis.T @ values

    def combine(self, coordinates: Floats) -> Floats:
        """U·coordinates, which has a row for each person."""
        return self.basis @ coordinates

    def whiten(self, z: Floats) -> Floats:
        """D⁻¹Vᵀz, for a column of z-scores to a phenotype. Its noise is independent."""
        return self.coordinates(to_people(self.calls, z)) / self.eigenvalues[:, None]


def _components(calls: Integers) -> tuple[Floats, Floats]:
    """D² and U."""
    from scipy.linalg import eigh
    from scipy.linalg.blas import dsyrk

    # About half of a dense block's SNPs repeat another, and the work grows as the cube.
    calls, copies = _distinct(calls)
    n_snps, n_people = calls.shape
    size = min(n_snps, n_people)
    # Single precision will not do: whitening magnifies its errors by the condition number.
    gram = np.zeros((size, size), order="F")
    wide = n_people <= n_snps
    for _, tile in tiles(calls, axis=0 if wide else 1, copies=copies):
        gram = dsyrk(1.0, tile.T, beta=1.0, c=gram, trans=not wide, lower=True, overwrite_c=True)
    values, vectors = eigh(gram, overwrite_a=True, check_finite=False, driver="evr")
    del gram
    kept = np.flatnonzero(values >= MIN_EIGENVALUE)[::-1]
    values, vectors = values[kept], vectors[:, kept]
    if wide:
        return values, vectors
    vectors /= np.sqrt(values)
    basis = np.empty((n_people, len(values)))
    for people, tile in tiles(calls, axis=1, copies=copies):
        basis[people] = tile.T @ vectors
    return values, basis


def _distinct(calls: Integers) -> tuple[Integers, Integers]:
    """The rows that differ, and how often each occurs."""
    counts = Counter(row.tobytes() for row in calls)
    rows = np.frombuffer(b"".join(counts), np.int8).reshape(len(counts), -1)
    return rows, np.array(list(counts.values()))
