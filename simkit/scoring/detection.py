"""Metrics of a method's own p-values."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from simkit.scoring.contract import metric
from simkit.scoring.fits import Fits, Score

SMALLEST_P = 1e-300


@metric("type1_error", needs=["pvalue"], truth="null")
def type1_error(fits: Fits) -> NDArray[np.bool_]:
    """The share of true nulls with a p-value below alpha."""
    return fits.pvalue < fits.alpha


@metric("power", needs=["pvalue"], truth="causal", keep_failed=True)
def power(fits: Fits) -> NDArray[np.bool_]:
    """The share of true effects with a p-value below alpha; no answer detects nothing."""
    return fits.pvalue < fits.alpha


@metric("power_adjusted", needs=["pvalue"], truth="causal", keep_failed=True)
def power_adjusted(fits: Fits) -> Score | None:
    """Power at the critical value that gives a type I error of alpha in the matching null."""
    null = fits.null and type1_error.answered(type1_error.in_scope(fits.null))
    if not null:
        return None
    # The critical value is itself estimated: one SE of its level, either way, shows what it adds.
    level_se = np.sqrt(fits.alpha * (1 - fits.alpha) / len(null.replicates))
    levels = fits.alpha + level_se * np.array([-1, 0, 1])
    # The k-th least of n null p-values has an expected size of k / (n + 1). With few nulls, alpha
    # lies before the first of them.
    ordered = np.r_[0, np.sort(null.pvalue), 1]
    critical = np.interp(levels, np.linspace(0, 1, len(ordered)), ordered)
    low, found, high = (fits.mean(fits.pvalue < value) for value in critical)
    return Score(found.value, np.hypot(found.mcse, (high.value - low.value) / 2))


@metric("lambda_gc", needs=["pvalue"], truth="null", applies=lambda fits: not fits.method.one_sided)
def lambda_gc(fits: Fits) -> Score:
    """The median chi-squared of true nulls, over the median that uniform p-values give."""
    return fits.median((ndtri(np.maximum(fits.pvalue, SMALLEST_P) / 2) / ndtri(0.25)) ** 2)
