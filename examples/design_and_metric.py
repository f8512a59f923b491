"""A design and a metric of one's own.

simkit run quickstart --plugin examples/design_and_metric.py
"""

import numpy as np

import simkit


@simkit.design("few-loci")
class FewLoci(simkit.MRDesign):
    """A few valid instruments of equal strength."""

    n_loci: int = 20
    """SNPs that affect the exposure."""

    def effects(self, n_snps, stream):
        exposure = np.zeros(n_snps)
        loci = stream("loci").choice(n_snps, self.n_loci, replace=False)
        exposure[loci] = np.sqrt(self.h2 / self.n_loci)
        return simkit.Effects(exposure=exposure, direct=np.zeros(n_snps))


@simkit.metric("absolute_error", needs=["estimate"], truth="known")
def absolute_error(fits):
    """The mean distance of the estimate from the truth."""
    return np.abs(fits["estimate"] - fits.truth)
