"""The adaptive lasso for invalid instruments, stopped by Hansen's test."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.individuals.algebra import Cholesky
from simkit.methods.individuals.lasso_path import (
    MIN_INSTRUMENTS,
    lasso_form,
    lasso_path,
    minority_doubt,
)
from simkit.methods.individuals.reduced_form import ReducedForm
from simkit.support.arrays import Integers
from simkit.views import Individuals


@dataclass(frozen=True)
class Candidate:
    """TSLS on one set of valid instruments, with its robust SE and Hansen's two-step J."""

    estimate: float
    se: float
    j: float


@method(
    "adaptive-lasso",
    min_instruments=MIN_INSTRUMENTS,
    citation="Windmeijer et al. (2019), Journal of the American Statistical Association 114:1339",
)
def adaptive_lasso(data: Individuals) -> Estimate:
    """TSLS after an adaptive lasso has set aside invalid instruments, if most are valid."""
    form = lasso_form(data)
    outcome, exposure = form.slopes.T
    # The median instrument has no direct effect, so an infinite penalty keeps it valid.
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = outcome / exposure
        median = np.nanmedian(ratios)
        weights = np.where(ratios == median, np.inf, 1 / np.abs(outcome - median * exposure))

    for direct in lasso_path(form.gram, form.products, weights).coefficients[:, :-1]:
        valid = np.flatnonzero(direct == 0)
        fit = _candidate(form, valid)
        if len(valid) == 1 or fit.j <= chdtri(len(valid) - 1, 0.1 / np.log(form.n)):
            break
    return form.report(
        fit.estimate,
        fit.se,
        unidentified=minority_doubt(form.k - len(valid), form.k),
        median_estimate=median,
        j=fit.j,
        n_valid=len(valid),
        invalid=form.listed(direct != 0),
    )


def _candidate(form: ReducedForm, valid: Integers) -> Candidate:
    weights, estimate = form.tsls_weights(valid)
    # The invalid instruments absorb their own moments, which leaves the valid ones' slopes.
    to_slopes, slopes = form.inverse[valid], form.slopes[valid]
    gap = form.slopes @ [1, -estimate]
    direct = gap - Cholesky(to_slopes[:, valid]).solve(gap[valid]) @ to_slopes
    residual = form.traits[0] - estimate * form.traits[1] - form.regressors.combine(direct)
    covariance = to_slopes @ form.regressors.grams(residual**2)[0, 1:, 1:] @ to_slopes.T
    (yy, xy), (_, xx) = slopes.T @ Cholesky(covariance).solve(slopes)
    se = np.sqrt(weights @ covariance @ weights) / (weights @ slopes[:, 1])
    return Candidate(estimate, float(se), max(yy - xy**2 / xx, 0))
