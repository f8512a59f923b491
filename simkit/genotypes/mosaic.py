"""Growing a small real panel into a cohort of mosaics that keeps its LD."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from simkit.genotypes.fileset import Calls, tiles
from simkit.genotypes.ld import WINDOW, reference_genotypes
from simkit.genotypes.panel import Panel
from simkit.support.seeds import stream

FLANK = 100
"""How many SNPs apart a pair may be, and still count against a cut between them."""


def mosaic_calls(donors: Panel, n_people: int) -> Iterator[Calls]:
    """Tiles of calls: in each segment, each new person copies a donor drawn at random.

    Whole genotypes are copied, so no phase is needed. LD within a segment is the donors' own,
    and segments are independent.
    """
    for number, segment in enumerate(segments(donors)):
        donor = stream("mosaic", number).integers(donors.n_people, size=n_people)
        for snps in tiles(np.arange(segment.start, segment.stop), n_people):
            yield donors.calls(snps).take(donor, axis=1)


def segments(panel: Panel) -> list[range]:
    """Runs of SNPs that span 0.5 to 1 Mb, cut where the least LD is lost."""
    at, cuts = panel.coordinate, [0]
    while cuts[-1] < panel.n_snps:
        first, last = np.searchsorted(at, at[cuts[-1]] + np.array([WINDOW // 2, WINDOW]), "right")
        ends_in_gap = last == panel.n_snps or at[last] - at[last - 1] > WINDOW // 2
        cuts.append(int(last) if ends_in_gap else _weakest_link(panel, int(first), int(last)))
    return [range(start, stop) for start, stop in pairwise(cuts)]


def _weakest_link(panel: Panel, first: int, last: int) -> int:
    """The SNP from `first` to `last` before which a cut parts the least r²."""
    start = max(0, first - FLANK)
    genotypes = reference_genotypes(panel, slice(start, last + FLANK))
    opened = np.zeros(genotypes.shape[1] + 1)
    for gap in range(1, min(FLANK, genotypes.shape[1])):
        r2 = np.einsum("ij,ij->j", genotypes[:, :-gap], genotypes[:, gap:]) ** 2
        opened[1 : len(r2) + 1] += r2
        opened[gap + 1 :] -= r2
    return first + int(np.argmin(np.cumsum(opened)[first - start : last - start + 1]))
