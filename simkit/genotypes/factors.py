"""A panel's LD as independent blocks R = FFᵀ, from which GWAS are drawn without people."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from simkit.genotypes.ld import LD_CODE, reference_genotypes
from simkit.genotypes.panel import Panel
from simkit.genotypes.segments import segments
from simkit.support.arrays import Floats, Integers, read_only, vectorised
from simkit.support.files import cached, source_digest
from simkit.support.seeds import digest

MIN_SNPS, MAX_SNPS = 200, 400
RIDGE = 1e-6
"""Keeps R positive definite where SNPs are copies of one another."""


@dataclass(frozen=True, eq=False)
class Factors:
    """The Cholesky factors of all blocks. Vectors are float32 rows over all SNPs."""

    edges: Integers
    """Where each block starts, and the last one stops."""
    rows: Floats
    """Each SNP's row of its block's F, up to the diagonal, end to end."""
    ld_scores: Floats
    """Those of the blocks themselves, which are the true ones for what is drawn from them."""

    def whitened(self, effects: Floats) -> Floats:
        """Fᵀb for each row b. The cross-products of these are genetic covariances."""
        return _transposed_times(self.edges, self.rows, np.ascontiguousarray(effects, np.float32))

    def coloured(self, whitened: Floats) -> Floats:
        """Fw for each row w: marginal effects from `whitened` ones, or noise with LD."""
        return _times(self.edges, self.rows, np.ascontiguousarray(whitened, np.float32))


@cache
def ld_factors(panel: Panel) -> Factors:
    code = source_digest("genotypes/factors.py", "genotypes/segments.py", *LD_CODE)
    key = digest(panel.prefix.parent.name, code)
    folder = cached(f"ld-factors/{key}", lambda folder: _build(panel, folder))
    rows = np.asarray(np.memmap(folder / "rows.f32", np.float32, mode="r"))
    return Factors(np.load(folder / "edges.npy"), rows, read_only(np.load(folder / "scores.npy")))


def factor_bytes(n_snps: int) -> int:
    return 4 * n_snps * MAX_SNPS // 2


def _build(panel: Panel, folder: Path) -> None:
    blocks = segments(panel, lambda start: (start + MIN_SNPS, start + MAX_SNPS))
    scores = []
    with (folder / "rows.f32").open("wb") as file:
        for block in blocks:
            genotypes = reference_genotypes(panel, slice(block.start, block.stop))
            ld = (1 - RIDGE) * genotypes.T @ genotypes
            np.fill_diagonal(ld, 1)
            file.write(np.linalg.cholesky(ld)[np.tri(len(ld), dtype=bool)].astype(np.float32))
            scores.append(np.sum(ld**2, axis=1))
    np.save(folder / "edges.npy", [0, *(block.stop for block in blocks)])
    np.save(folder / "scores.npy", np.concatenate(scores))


@vectorised
def _transposed_times(edges: Integers, rows: Floats, vectors: Floats) -> Floats:
    products, at = np.zeros(vectors.shape, np.float32), 0
    for block in range(len(edges) - 1):
        start = edges[block]
        for snp in range(start, edges[block + 1]):
            row = rows[at : at + snp - start + 1]
            at += len(row)
            for which in range(len(vectors)):
                product, value = products[which, start:], vectors[which, snp]
                for place in range(len(row)):
                    product[place] += row[place] * value
    return products


@vectorised
def _times(edges: Integers, rows: Floats, vectors: Floats) -> Floats:
    products, at = np.zeros(vectors.shape, np.float32), 0
    for block in range(len(edges) - 1):
        start = edges[block]
        for snp in range(start, edges[block + 1]):
            row = rows[at : at + snp - start + 1]
            at += len(row)
            for which in range(len(vectors)):
                vector, total = vectors[which, start:], np.float32(0)
                for place in range(len(row)):
                    total += row[place] * vector[place]
                products[which, snp] = total
    return products
