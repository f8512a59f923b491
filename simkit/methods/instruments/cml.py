"""Constrained maximum likelihood, averaged over the number K of invalid instruments."""

from math import log
from typing import Annotated

import numpy as np
from pydantic import Field

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate, doubts
from simkit.methods.instruments.effects import canonical, require_effects, table_weakness
from simkit.methods.instruments.trimming import TrimmedFits
from simkit.support.arrays import Floats, Integers
from simkit.support.errors import Skip
from simkit.views import Instruments

CITATION = "Xue, Shen and Pan (2021), American Journal of Human Genetics 108:1251"
BIC_WINDOW = 40
"""A K whose BIC is further than this from the best has a weight below 2e-9."""
MAX_ROUNDS = 200
FEWEST_PEOPLE = 100

SampleSize = Annotated[float, Field(gt=1)] | None


@method("cml-ma", min_instruments=3, citation=CITATION)
def cml_ma(data: Instruments, *, n: SampleSize = None) -> Estimate:
    """cML-MA: constrained maximum likelihood, averaged by BIC over the number of invalid SNPs.

    Parameters
    ----------
    n
        The BIC's sample size; by default that of the smaller study.
    """
    require_effects(data, at_least=2)
    x, y, sx, sy = data.shared(canonical)
    fits = TrimmedFits(x[None], y[None], sx, sy, starts=200)
    n = n or _sample_size(data)
    k, weights, converged = _weigh(fits, n)
    information = fits.information[0, k]
    informative = information > 0
    if weights @ informative < 0.5:
        raise Skip("the likelihood has no maximum: the instruments are too weak")
    k, weights = k[informative], weights[informative] / weights[informative].sum()
    return _average(data, k, weights, fits.theta[0, k], 1 / information[informative], n, converged)


@method("cml-ma-dp", min_instruments=3, citation=CITATION)
def cml_ma_dp(
    data: Instruments,
    *,
    rng: np.random.Generator,
    perturbations: Annotated[int, Field(ge=2, le=10_000)] = 200,
    n: SampleSize = None,
) -> Estimate:
    """cML-MA-DP: cML-MA with data perturbation, which allows for doubt over the invalid SNPs.

    Parameters
    ----------
    perturbations
        How many tables to draw around the data.
    n
        The BIC's sample size; by default that of the smaller study.
    """
    require_effects(data, at_least=2)
    effects = data.shared(canonical)
    fits = TrimmedFits(*effects.redraw(rng, perturbations), effects.sx, effects.sy, starts=50)
    n = n or _sample_size(data)
    k, weights, converged = _weigh(fits, n)
    theta = fits.theta[:, k]
    return _average(data, k, weights, theta.mean(axis=0), theta.var(axis=0, ddof=1), n, converged)


def _sample_size(data: Instruments) -> float:
    """The smaller study's. Where a size is not given, the effects are taken as standardised."""
    studies = (data.n_exposure, data.se_exposure), (data.n_outcome, data.se_outcome)
    n = min(float(np.median(se**-2 if size is None else size)) for size, se in studies)
    if n < FEWEST_PEOPLE and (data.n_exposure is None or data.n_outcome is None):
        raise Skip(
            "needs the sample sizes, as the effects are not standardised: give the columns "
            "samplesize.exposure and samplesize.outcome, or the option n"
        )
    return n


def _weigh(fits: TrimmedFits, n: float) -> tuple[Integers, Floats, bool]:
    """Finish the fits at the K that matter. Gives those K, their weights, and convergence."""
    penalty = log(n) * np.arange(fits.deviance.shape[1])
    for _ in range(MAX_ROUNDS):
        bic = fits.deviance.mean(axis=0) + penalty
        bic -= bic.min()
        k = np.flatnonzero(bic < BIC_WINDOW)
        if converged := not fits.polish(k):
            break
    weights = np.exp(-bic[k] / 2)
    return k, weights / weights.sum(), converged


def _average(
    data: Instruments,
    k: Integers,
    weights: Floats,
    theta: Floats,
    variance: Floats,
    n: float,
    converged: bool,
) -> Estimate:
    estimate, weak = weights @ theta, table_weakness(data)
    return Estimate(
        estimate,
        weights @ np.sqrt(variance + (theta - estimate) ** 2),
        message=doubts(weak, "" if converged else "the search for the maximum did not settle"),
        identified=not weak,
        converged=converged,
        n_invalid=int(k[weights.argmax()]),
        bic_n=n,
    )
