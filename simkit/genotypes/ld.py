"""Linkage disequilibrium, from the panel."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from simkit.genotypes.panel import Panel
from simkit.genotypes.scaling import moments, standardised
from simkit.support.arrays import Floats, Integers, Names, read_only
from simkit.support.files import cached, source_digest
from simkit.support.seeds import digest

LD_PEOPLE = 5_000
"""LD comes from a panel's first people: enough that r² = 0.001 stands clear of chance."""
WINDOW = 1_000_000
TILE = 64
LD_CODE = "genotypes/ld.py", "genotypes/scaling.py"


def reference_genotypes(panel: Panel, snps: Integers | slice, dtype: DTypeLike = float) -> Floats:
    """People × SNPs, scaled so that their cross-products are correlations."""
    calls = panel.calls(snps, slice(LD_PEOPLE))
    mean, scale = moments(calls)
    return standardised(calls, mean, scale / np.sqrt(calls.shape[1]), dtype).T


def correlations(panel: Panel, snps: Names) -> Floats:
    """The correlation matrix of the named SNPs' dosages of allele 1."""
    rows = panel.rows(snps)
    if (rows < 0).any():
        raise KeyError(f"the panel has no SNP {snps[np.argmin(rows)]!r}")
    genotypes = reference_genotypes(panel, rows)
    return genotypes.T @ genotypes


@cache
def ld_scores(panel: Panel) -> Floats:
    """Each SNP's sum of r² within 1 Mb, less its upward bias (Bulik-Sullivan et al. 2015)."""

    def build(folder: Path) -> None:
        np.save(folder / "scores.npy", _ld_scores(panel))

    key = digest(panel.prefix.parent.name, source_digest(*LD_CODE))
    return read_only(np.load(cached(f"ld-scores/{key}", build) / "scores.npy"))


def _ld_scores(panel: Panel) -> Floats:
    n, at = min(panel.n_people, LD_PEOPLE), panel.coordinate
    scores = np.zeros(panel.n_snps)
    within_reach: dict[int, Floats] = {}
    for start in range(0, panel.n_snps, TILE):
        here = slice(start, start + TILE)
        within_reach[start] = reference_genotypes(panel, here, np.float32)
        for earlier in list(within_reach):
            there = slice(earlier, earlier + TILE)
            near = np.abs(at[here, None] - at[there]) <= WINDOW
            if not near.any():
                del within_reach[earlier]
                continue
            r2 = (within_reach[start].T @ within_reach[earlier]) ** 2
            unbiased = (r2 - (1 - r2) / (n - 2)) * near
            scores[here] += unbiased.sum(axis=1)
            if earlier != start:
                scores[there] += unbiased.sum(axis=0)
    return scores
