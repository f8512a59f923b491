"""Metrics of estimates and intervals, after Morris, White and Crowther (2019, Table 6)."""

import numpy as np
from numpy.typing import NDArray

from simkit.scoring.contract import metric
from simkit.scoring.fits import Fits, Score
from simkit.support.arrays import Floats

INTERVAL = ("ci_lower", "ci_upper")


def estimates_the_effect(fits: Fits) -> bool:
    return fits.method.estimand == "effect"


@metric("bias", needs=["estimate"], truth="known", applies=estimates_the_effect)
def bias(fits: Fits) -> Floats:
    """The mean of estimate minus truth."""
    return fits.estimate - fits.truth


@metric("median_bias", needs=["estimate"], truth="known", applies=estimates_the_effect)
def median_bias(fits: Fits) -> Score:
    """The median of estimate minus truth."""
    return fits.median(fits.estimate - fits.truth)


@metric("empirical_se", needs=["estimate"], truth="known")
def empirical_se(fits: Fits) -> Score:
    """The standard deviation of the estimates about their truths."""
    fits = fits.where(np.isfinite(fits.estimate))
    n = len(fits.replicates)
    if n < 2:
        return Score(np.nan, n_used=n)
    errors = fits.estimate - fits.truth if estimates_the_effect(fits) else fits.estimate
    spread = np.std(errors, ddof=1)
    return Score(spread, spread / np.sqrt(2 * (n - 1)), n)


@metric("model_se", needs=["se"])
def model_se(fits: Fits) -> Score:
    """The root mean square of the finite standard errors that the method reports."""
    return _root_mean_square(fits, fits.se)


@metric("rmse", needs=["estimate"], truth="known", applies=estimates_the_effect)
def rmse(fits: Fits) -> Score:
    """The root mean square of estimate minus truth."""
    return _root_mean_square(fits, fits.estimate - fits.truth)


@metric("coverage", needs=INTERVAL, truth="known", applies=estimates_the_effect)
def coverage(fits: Fits) -> NDArray[np.bool_]:
    """The share of 95% intervals that hold the truth."""
    return (fits.ci_lower <= fits.truth) & (fits.truth <= fits.ci_upper)


@metric("ci_width", needs=INTERVAL)
def ci_width(fits: Fits) -> Floats:
    """The mean width of the finite 95% intervals."""
    return fits.ci_upper - fits.ci_lower


@metric("seconds", needs=["seconds"])
def seconds(fits: Fits) -> Floats:
    """The mean time of a fit."""
    return fits.seconds


def _root_mean_square(fits: Fits, values: Floats) -> Score:
    squares = values**2
    finite = np.isfinite(squares)
    if not finite.any():
        return Score(np.inf, n_used=0)
    mean = fits.where(finite).mean(squares[finite])
    root = np.sqrt(mean.value)
    return Score(root, mean.mcse / (2 * root) if root else mean.mcse, mean.n_used)
