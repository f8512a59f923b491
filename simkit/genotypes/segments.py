"""Cutting a panel where the least LD is lost."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from simkit.genotypes.ld import WINDOW, reference_genotypes
from simkit.genotypes.panel import Panel

FLANK = 100
"""How many SNPs apart a pair may be, and still count against a cut between them."""
MAX_CANDIDATES = 1000


def segments(panel: Panel, candidates: Callable[[int], tuple[int, int]]) -> list[range]:
    """Runs of SNPs. `candidates` takes a run's start, and gives its earliest and latest stop."""
    gaps = np.append(np.flatnonzero(np.diff(panel.coordinate) > WINDOW // 2) + 1, panel.n_snps)
    cuts = [0]
    while cuts[-1] < panel.n_snps:
        first, last = candidates(cuts[-1])
        gap = int(gaps[np.searchsorted(gaps, cuts[-1], "right")])
        cuts.append(gap if gap <= last else _weakest_link(panel, first, last))
    return [range(start, stop) for start, stop in pairwise(cuts)]


def _weakest_link(panel: Panel, first: int, last: int) -> int:
    """The SNP from `first` to `last` before which a cut parts the least r²."""
    first = max(first, last - MAX_CANDIDATES)
    start = max(0, first - FLANK)
    genotypes = reference_genotypes(panel, slice(start, last + FLANK)).astype(np.float32)
    r2 = np.triu(np.tril(genotypes.T @ genotypes, FLANK), 1) ** 2
    # A pair is parted by each cut from its first SNP to its second.
    parted_after = np.cumsum(r2.sum(axis=1) - r2.sum(axis=0))
    return first + int(np.argmin(parted_after[first - start - 1 : last - start]))
