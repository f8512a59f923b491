"""A panel's principal components, by subspace iteration through the packed genotypes."""

from functools import cache
from pathlib import Path

import numpy as np

from simkit.genotypes.counts import DOSAGE, UNCALLED
from simkit.genotypes.lanes import WIDTH
from simkit.genotypes.panel import Panel
from simkit.genotypes.products import PRODUCTS_CODE, sum_over_people
from simkit.gwas.clumping import CLUMPING_CODE, clump
from simkit.support.arrays import Floats, read_only
from simkit.support.files import cached, source_digest
from simkit.support.seeds import digest, stream
from simkit.support.selection import Selection

ITERATIONS = 8
PRUNING = Selection(p_threshold=1, r2=0.1)
"""Without it, the leading components of a weakly structured panel are its largest LD blocks."""


@cache
def principal_components(panel: Panel) -> Floats:
    """Components × people, the leading one first.

    Those whose eigenvalues stand out are exact. Where eigenvalues are nearly equal, as those of
    noise are, each is a mixture of its neighbours.
    """

    def build(folder: Path) -> None:
        np.save(folder / "components.npy", _components(panel))

    code = source_digest("gwas/components.py", *CLUMPING_CODE, *PRODUCTS_CODE)
    folder = cached(f"components/{digest(panel.prefix.parent.name, code)}", build)
    return read_only(np.load(folder / "components.npy"))


def _components(panel: Panel) -> Floats:
    everyone, sample = range(panel.n_people), panel.sample()
    pruned = np.zeros(panel.n_snps)
    pruned[clump(panel, sample.sd, PRUNING).index] = 1
    incomplete = sample.n_called.min() < panel.n_people

    scores = stream("components").standard_normal((WIDTH, panel.n_people))
    for _ in range(ITERATIONS):
        basis = np.linalg.qr((scores - scores.mean(axis=1, keepdims=True)).T)[0].T
        loadings = sum_over_people(panel.patterns, everyone, basis, DOSAGE)
        if incomplete:
            loadings = loadings + sample.mean * sum_over_people(
                panel.patterns, everyone, basis, UNCALLED
            )
        scores = panel.genetic_values(everyone, loadings * pruned / sample.divisor).astype(float)
    return np.linalg.svd(scores, full_matrices=False)[2]
