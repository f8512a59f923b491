"""Debiased inverse-variance weighting."""

from math import erfc, log, sqrt
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import ndtri

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.instruments.effects import effective_size, weakness
from simkit.methods.instruments.ivw import whitened
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Instruments

TUNING_ROUNDS = 4


@method(
    "divw", min_instruments=2, citation="Ye, Shao and Kang (2021), Annals of Statistics 49:2079"
)
def divw(
    data: Instruments,
    *,
    z_threshold: Annotated[float, Field(ge=0)] | None = None,
    over_dispersion: bool = False,
) -> Estimate:
    """Debiased IVW, which allows for the error in many weak instruments.

    Parameters
    ----------
    z_threshold
        The paper's λ: keep the instruments whose selection z is at least this. By default it is
        chosen to make the variance least (MR-EO).
    over_dispersion
        Allow for balanced pleiotropy.
    """
    x, y = whitened(data)
    signal, noise = x * x, (data.se_exposure / data.se_outcome) ** 2
    # Summed over the kept instruments: the slope is a / b, and its variance (c + slope² d) / b².
    # The fifth term is the F statistic.
    terms = np.array([x * y, signal - noise, signal, noise * (signal + noise), signal / noise])
    tau2 = 0.0
    if over_dispersion:
        weight = data.se_outcome**-2
        slope = _fit(terms.sum(axis=1).tolist())[0]
        tau2 = max(0.0, float(np.sum((y - slope * x) ** 2 - 1 - slope**2 * noise) / weight.sum()))
        terms[2] *= 1 + weight * tau2
    if z_threshold is None:
        z_threshold, terms = _tuned(terms, data.pvalue_exposure)
    elif z_threshold:
        terms = terms[:, data.pvalue_exposure <= _pvalue(z_threshold)]
    totals, kept = terms.sum(axis=1).tolist(), terms.shape[1]
    if not kept:
        raise Skip(f"no instrument reaches z_threshold = {z_threshold:g}")
    slope, se = _fit(totals)
    strength = effective_size(totals[4] / kept, kept) / max(1.0, z_threshold**2)
    weak = weakness(strength)
    return Estimate(
        slope,
        se,
        message=weak,
        identified=not weak,
        z_threshold=z_threshold,
        n_kept=kept,
        effective_size=strength,
        tau2=tau2,
    )


def _pvalue(z: float) -> float:
    return erfc(z / sqrt(2))


def _fit(totals: list[float]) -> tuple[float, float]:
    a, b, c, d, _ = totals
    if b <= 0:
        raise Skip("the effects on the exposure are no larger than their noise")
    return a / b, sqrt(c + (a / b) ** 2 * d) / b


def _tuned(terms: Floats, pvalues: Floats) -> tuple[float, Floats]:
    """MR-EO's threshold, and the terms that it keeps. The variance is a step function of it."""
    strictest = _pvalue(sqrt(2 * log(len(pvalues))))
    if pvalues.max() <= strictest:
        return 0.0, terms
    order = np.argsort(pvalues)
    terms, pvalues = terms[:, order], pvalues[order]
    totals = terms.cumsum(axis=1)
    following = np.append(pvalues[1:], np.inf)
    cuts = np.flatnonzero((following > np.maximum(pvalues, strictest)) & (totals[1] > 0))
    if not len(cuts):
        return 0.0, terms
    a, b, c, d, _ = totals[:, cuts]
    slopes = a / b
    variances = (c + slopes**2 * d) / b**2
    best = len(cuts) - 1
    for _ in range(TUNING_ROUNDS):
        proposal = int(np.argmin((c + slopes[best] ** 2 * d) / b**2))
        if variances[proposal] >= variances[best]:
            break
        best = proposal
    last = cuts[best]
    if last == len(pvalues) - 1:
        return 0.0, terms
    # Any threshold between the last instrument kept and the first dropped would do.
    between = (max(pvalues[last], strictest) + pvalues[last + 1]) / 2
    return float(-ndtri(between / 2)), terms[:, : last + 1]
