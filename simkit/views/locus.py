"""The view of methods that rank genes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from simkit.genotypes.spectrum import LDBlock
from simkit.support.arrays import Floats, Integers, Names, read_only
from simkit.views.view import View, lacking

NO_INDEPENDENT_BLOCK = "needs an unlinked LD block of the same people"
NOT_OBSERVED = "needs the expression and the trait of the same people"


@dataclass(frozen=True, eq=False, kw_only=True)
class Locus(View):
    """One LD block, with the z-scores of a GWAS and of its genes' eQTL study.

    Attributes
    ----------
    genes, snp
        Their names.
    z_gwas, z_eqtl
        Float64, with a row for each SNP; `z_eqtl` has a column for each gene.
    whitened
        Components × (1 + genes): D⁻¹Vᵀz for the GWAS and then for each gene, which is free of LD.
    block, independent
        The `LDBlock` of the locus in the reference sample, and an unlinked one of those people.
    trait, expression
        What was observed in the people who are in both studies: a vector, and people × genes.

    All but the names are worked out on demand. Where the data lack one, asking skips the fit.
    """

    selects = False

    genes: Names
    snp: Names
    find_block: Callable[[], LDBlock] = field(repr=False)
    find_z: Callable[[], Floats] = field(repr=False)
    """Gives SNPs × (1 + genes), the GWAS first."""
    find_whitened: Callable[[], Floats] | None = field(default=None, repr=False)
    """A shorter way to `whitened` than through the z-scores, if there is one."""
    find_independent: Callable[[], LDBlock] = field(
        default=lacking(NO_INDEPENDENT_BLOCK), repr=False
    )
    find_observed: Callable[[], Floats] = field(default=lacking(NOT_OBSERVED), repr=False)
    """Gives people × (1 + genes), the trait first."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """What was used and what was left out, for `facts`."""

    @classmethod
    def from_arrays(
        cls,
        *,
        z_gwas: ArrayLike,
        z_eqtl: ArrayLike,
        dosages: ArrayLike,
        independent: ArrayLike | None = None,
        trait: ArrayLike | None = None,
        expression: ArrayLike | None = None,
        genes: ArrayLike | None = None,
    ) -> Self:
        """A locus from arrays whose SNPs, alleles and people already agree.

        `dosages` and `independent` are people × SNPs, and hold 0, 1, 2 or NaN.
        """
        z, calls = np.column_stack([z_gwas, z_eqtl]), _calls(dosages)
        if len(z) != len(calls):
            raise ValueError(f"there are z-scores for {len(z)} SNPs, and dosages for {len(calls)}")
        optional: dict[str, Any] = {}
        if independent is not None:
            optional["find_independent"] = lambda: LDBlock.decompose(_calls(independent))
        if trait is not None and expression is not None:
            optional["find_observed"] = lambda: np.column_stack([trait, expression])
        return cls(
            genes=numbered("gene", z.shape[1] - 1) if genes is None else np.asarray(genes),
            snp=numbered("snp", len(z)),
            find_block=lambda: LDBlock.decompose(calls),
            find_z=lambda: z,
            **optional,
        )

    @cached_property
    def block(self) -> LDBlock:
        return self.find_block()

    @cached_property
    def independent(self) -> LDBlock:
        return self.find_independent()

    @cached_property
    def whitened(self) -> Floats:
        found = self.find_whitened() if self.find_whitened else self.block.whiten(self._z)
        return read_only(found, float)

    @property
    def z_gwas(self) -> Floats:
        return self._z[:, 0]

    @property
    def z_eqtl(self) -> Floats:
        return self._z[:, 1:]

    @property
    def trait(self) -> Floats:
        return self._observed[:, 0]

    @property
    def expression(self) -> Floats:
        return self._observed[:, 1:]

    @property
    def answer_labels(self) -> dict[str, Names]:
        return {"gene": self.genes}

    @property
    def facts(self) -> dict[str, Any]:
        return {"n_snps": len(self.snp), **self.counts}

    @cached_property
    def _z(self) -> Floats:
        return read_only(self.find_z(), float)

    @cached_property
    def _observed(self) -> Floats:
        return read_only(self.find_observed(), float)


def numbered(stem: str, count: int) -> Names:
    """Names that sort in their order: gene001, gene002 and so on."""
    return np.array([f"{stem}{number:0{len(str(count))}}" for number in range(1, count + 1)])


def _calls(dosages: ArrayLike) -> Integers:
    values = np.asarray(dosages, dtype=float).T
    if not np.all(np.isin(values, (0, 1, 2)) | np.isnan(values)):
        raise ValueError("dosages must be 0, 1, 2 or NaN")
    return np.nan_to_num(values, nan=-1).astype(np.int8)
