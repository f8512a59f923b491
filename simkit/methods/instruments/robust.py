"""MR-Robust: MM regression through the origin, with Tukey's bisquare."""

from math import sqrt

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.instruments.effects import canonical, with_ratios
from simkit.support.arrays import Floats, vectorised
from simkit.support.errors import Skip
from simkit.views import Instruments

S_TUNING = 1.54764
"""Gives the S step a breakdown point of one half."""
M_TUNING = 4.685061
"""Gives the M step an efficiency of 95%."""
STARTS, REFINED, MAX_STEPS = 100, 5, 5000


@method("robust", min_instruments=3, citation="Rees et al. (2019), PLoS ONE 14:e0222362")
def robust(data: Instruments) -> Estimate:
    """MR-Robust: IVW by MM regression, which gives outlying instruments no weight."""
    ratios = np.sort(with_ratios(data, at_least=2)[0].ratio)
    x, y, _, sy = data.shared(canonical)
    x, y = x / sy, y / sy
    starts = ratios[np.linspace(0, len(ratios) - 1, min(STARTS, len(ratios))).round().astype(int)]
    residuals = np.abs(y - starts[:, None] * x)
    scales = np.sort(residuals)[:, len(x) // 2] / 0.6745
    if scales.min() <= 1e-10 * np.abs(y).mean():
        raise Skip("most instruments lie exactly on a line, which leaves no residual for the SE")

    # Like fast-S: a few steps from every start, then the most promising to the end.
    _reweight(x, y, starts, scales, S_TUNING, True, 3)
    best = np.argsort(scales)[:REFINED]
    starts, scales = starts[best], scales[best]
    converged = _reweight(x, y, starts, scales, S_TUNING, True, MAX_STEPS)
    start, scale = starts[scales.argmin()], scales.min()
    slope = np.array([start])
    converged &= _reweight(x, y, slope, np.array([scale]), M_TUNING, False, MAX_STEPS)

    se = _sandwich_se(x, (y - start * x) / scale, (y - slope * x) / scale) * max(scale, 1.0)
    return Estimate(
        slope[0],
        se,
        message="" if converged else "the reweighting did not converge",
        converged=converged,
        residual_scale=scale,
    )


def _sandwich_se(x: Floats, first: Floats, final: Floats) -> float:
    """Croux, Dhaene and Hoorelbeke's SE for a scale of 1, from the two steps' scaled residuals."""
    inside = 1 - np.minimum(1, (first / S_TUNING) ** 2)
    chi, chi_slope = 1 - inside**3, 6 * first * inside**2 / S_TUNING**2
    inside = 1 - np.minimum(1, (final / M_TUNING) ** 2)
    psi, psi_slope = final * inside**2, inside * (5 * inside - 4)
    curvature = psi_slope @ x**2
    through_scale = (x * psi_slope) @ final / (chi_slope @ first)
    variance = (
        np.sum((x * psi) ** 2)
        - 2 * through_scale * (x * psi) @ chi
        + through_scale**2 * np.sum(chi**2 - 0.25)
    )
    if not (curvature > 0 and variance > 0):
        raise Skip("the robust variance is not positive: too few instruments agree")
    return sqrt(variance) / curvature


@vectorised
def _reweight(
    x: Floats, y: Floats, slopes: Floats, scales: Floats, tuning: float, rescale: bool, steps: int
) -> bool:
    """Reweighted least squares from each slope and scale, in place. True if all converged."""
    converged = True
    for index in range(len(slopes)):
        slope, scale, settled = slopes[index], scales[index], False
        for _ in range(steps):
            chi = xe = xx = 0.0
            for j in range(len(x)):
                residual = y[j] - slope * x[j]
                inside = 1 - (residual / (tuning * scale)) ** 2
                inside = inside if inside > 0 else 0.0
                chi += 1 - inside * inside * inside
                xe += inside * inside * x[j] * residual
                xx += inside * inside * x[j] * x[j]
            step = xe / xx if xx > 0 else 0.0
            factor = sqrt(2 * chi / (len(x) - 1)) if rescale else 1.0
            slope += step
            scale *= factor
            settled = step * step * xx < 1e-20 * scale * scale and abs(factor - 1) < 1e-10
            if settled:
                break
        slopes[index], scales[index] = slope, scale
        converged &= settled
    return converged
