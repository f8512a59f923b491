"""Simulated studies against section 2.6 of the MR-APSS supplement, which selects no SNPs."""

import numpy as np
import pytest

from simkit.designs.mr_apss import MrApssDesign
from simkit.engines.contract import Cell
from simkit.engines.individual import IndividualEngine
from simkit.methods.contract import builtin_methods
from simkit.scenario.genotypes import Genotypes
from simkit.support.selection import Selection
from simkit.views import GenomeWide, Instruments

N, REPLICATES = 5000, 32


def theory(design, mean_ld_score, n_snps):
    """The terms of equations 53 and 58, as expectations over the design's effects."""
    background = design.h2
    foreground = design.h2 * design.foreground_ratio * design.n_foreground / n_snps
    genetic_covariance = design.r_g * background + design.beta * foreground
    mu1_mu2 = mean_ld_score / n_snps * genetic_covariance
    mu2_mu2 = mean_ld_score / n_snps * (background + foreground)
    s12 = design.n_overlap * (genetic_covariance + design.r_e * (1 - design.h2)) / N**2
    s22 = (1 + foreground) / N
    return {
        "ivw": (mu1_mu2 + s12 - design.beta * (mu2_mu2 + s22)) / (mu2_mu2 + s22),
        "divw": (mu1_mu2 + s12 - design.beta * mu2_mu2) / mu2_mu2,
    }


@pytest.mark.parametrize(
    "parameters",
    [
        pytest.param({"beta": 0, "r_g": 0.3, "r_e": 0, "n_overlap": 0}, id="pleiotropy"),
        pytest.param({"beta": 0, "r_g": 0, "r_e": 0.6, "n_overlap": N}, id="overlap"),
        pytest.param({"beta": 0.4, "r_g": 0.1, "r_e": 0.3, "n_overlap": N // 2}, id="causal"),
    ],
)
def test_ivw_and_divw_have_the_bias_that_theory_gives(parameters):
    design = MrApssDesign(n_exposure=N, n_outcome=N, **parameters)
    engine = IndividualEngine(Genotypes(name="small"))
    errors = {"ivw": [], "divw": []}
    for replicate in engine.simulate([Cell(design, r, 1) for r in range(REPLICATES)]):
        snps = replicate.view(GenomeWide, Selection())
        columns = "beta_exposure", "se_exposure", "beta_outcome", "se_outcome"
        everything = Instruments(**{name: getattr(snps, name) for name in columns})
        for name, options in {"ivw": {}, "divw": {"z_threshold": 0}}.items():
            fit = builtin_methods()[name](everything, **options)
            errors[name].append(fit.estimate - design.beta)
    for name, expected in theory(design, snps.ld_score.mean(), len(snps)).items():
        tolerance = 3.5 * np.std(errors[name], ddof=1) / np.sqrt(REPLICATES)
        assert abs(expected) > 2 * tolerance, "the test could not tell this bias from none"
        assert np.mean(errors[name]) == pytest.approx(expected, abs=tolerance), name
