"""What the replicates can tell: bounds on a mean, and whether a test holds its level."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtrit

from simkit.scoring.detection import type1_error
from simkit.scoring.fits import Fits, Score

Calibration = Literal["calibrated", "undecided", "inflated", "untested"]
RISK = 0.05
"""The chance that a one-sided bound is wrong."""


def mean_of(values: pd.Series) -> Score:
    """The mean of a value for each replicate. Pairs with a side missing are NaN, and left out."""
    return Score(values.mean(), values.sem(), int(values.count()))


def bounds(values: pd.Series, risk: float = RISK) -> tuple[float, float]:
    """Student's one-sided bounds on the mean over replicates."""
    n = values.count()
    # A few values that agree, as they may by chance, have no spread and would look like certainty.
    if n < 2 or (values.nunique() == 1 and 0.5**n > risk):
        return -np.inf, np.inf
    margin = stdtrit(n - 1, 1 - risk) * values.sem()
    return values.mean() - margin, values.mean() + margin


def rate_bounds(rates: pd.Series, risk: float = RISK) -> tuple[float, float]:
    """Clopper and Pearson's bounds, unless a replicate holds many tests."""
    if not rates.isin([0, 1]).all():
        return bounds(rates, risk)
    n, k = len(rates), rates.sum()
    return (
        betaincinv(k, n - k + 1, risk) if k else 0.0,
        betaincinv(k + 1, n - k, 1 - risk) if k < n else 1.0,
    )


def calibration(fits: Fits, *, among: int = 1) -> Calibration:
    """Whether a method holds its level in one setting, which is one of `among` that are judged.

    It is inflated if its type I error is shown to be above alpha and is estimated above 1.5 alpha
    (Bradley's liberal limit). Otherwise it is calibrated if that is shown to be below 2 alpha.
    """
    rates = type1_error.by_replicate(fits)
    if rates.empty:
        return "untested"
    if rates.mean() > 1.5 * fits.alpha and rate_bounds(rates, RISK / among)[0] > fits.alpha:
        return "inflated"
    return "calibrated" if rate_bounds(rates)[1] < 2 * fits.alpha else "undecided"


def overall_calibration(settings: Sequence[Fits]) -> Calibration:
    """The worst of one method's calibrations, over those settings that have true nulls."""
    nulls = [fits for fits in settings if type1_error.in_scope(fits)]
    found = {calibration(fits, among=len(nulls)) for fits in nulls}
    worst_first: tuple[Calibration, ...] = ("inflated", "undecided", "calibrated")
    return next((state for state in worst_first if state in found), "untested")
