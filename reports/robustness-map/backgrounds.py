"""MR-APSS on other backgrounds, for why-stratification.yaml."""

from dataclasses import replace

import numpy as np

import simkit
from simkit.methods.genome_wide.mr_apss import mr_apss
from simkit.views import Background

BACKGROUND, FOREGROUND = 0.5, 0.5 * 20 * 500 / 47_049
"""The variances that the scenario's SNPs give the exposure. They give the outcome none."""


@simkit.method("uncut", instruments={"p_threshold": 5e-4})
def uncut(data: simkit.GenomeWide):
    """MR-APSS, with intercepts from all SNPs and not only those with z² < 30."""
    background = data.regression(cut=None, standard_errors=False).background
    return mr_apss(replace(data.instruments, find_background=lambda: background))


@simkit.method("known", instruments={"p_threshold": 5e-4})
def known(data: simkit.GenomeWide):
    """MR-APSS with the true Omega, and as C what it leaves of the z-scores' covariance."""
    z = np.array([data.z_exposure, data.z_outcome])
    per_snp = np.diag([1.0, 0.0]) / len(data) / (1 + FOREGROUND)
    genetic = (BACKGROUND + FOREGROUND) * per_snp * np.mean(data.n_exposure * data.ld_score)
    background = Background(C=z @ z.T / len(data) - genetic, Omega=BACKGROUND * per_snp)
    return mr_apss(replace(data.instruments, find_background=lambda: background))
