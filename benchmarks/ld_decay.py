"""`python -m benchmarks.ld_decay PANEL...` compares the LD of built-in panels and PLINK files.

`PREFIX@30000` grows a panel to that many people first.
"""

import sys
from itertools import pairwise

import numpy as np

from simkit.genotypes.ld import LD_PEOPLE, ld_scores, reference_genotypes
from simkit.genotypes.sources import open_panel
from simkit.scenario.genotypes import Genotypes

EDGES_KB = np.array([0, 10, 25, 50, 100, 250, 500, 1000])


def decay(panel, n_snps=12_000):
    """The mean r², less its bias, of the pairs at each range of distances."""
    totals, n = np.zeros((2, len(EDGES_KB) + 1)), min(panel.n_people, LD_PEOPLE)
    for start in range(0, min(n_snps, panel.n_snps), 1000):
        snps = slice(start, start + 1000)
        genotypes = reference_genotypes(panel, snps).astype(np.float32)
        first, second = np.triu_indices(genotypes.shape[1], 1)
        r2 = (genotypes.T @ genotypes)[first, second] ** 2
        at = panel.coordinate[snps]
        bins = np.digitize(at[second] - at[first], EDGES_KB * 1000)
        totals += [
            np.bincount(bins, each, totals.shape[1]) for each in (r2 - (1 - r2) / (n - 2), None)
        ]
    return totals[0, 1:-1] / totals[1, 1:-1]


if __name__ == "__main__":
    ranges = [f"{low}–{high} kb" for low, high in pairwise(EDGES_KB)]
    print("| Panel | kb a SNP | Mean MAF | LD score (SD) |", " | ".join(ranges), "|")
    for argument in sys.argv[1:]:
        source, _, people = argument.partition("@")
        genotypes = Genotypes(**Genotypes.tidied(source), people=people or None)
        panel = open_panel(genotypes)
        gaps, frequency, scores = (
            np.diff(panel.position),
            panel.sample().frequency,
            ld_scores(panel),
        )
        cells = [
            f"{genotypes.title}, {panel.n_people:,} people",
            f"{gaps[gaps >= 0].mean() / 1000:.1f}",
            f"{np.minimum(frequency, 1 - frequency).mean():.2f}",
            f"{scores.mean():.1f} ({scores.std():.1f})",
            *(f"{r2:.3f}" for r2 in decay(panel)),
        ]
        print("|", " | ".join(cells), "|")
