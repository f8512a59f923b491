"""The robust adjusted profile score."""

from math import sqrt

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.instruments.effects import canonical, table_weakness
from simkit.methods.instruments.ivw import through_origin, whitened
from simkit.support.arrays import Floats, vectorised
from simkit.support.errors import Skip
from simkit.views import Instruments

HUBER = 1.345
# Moments of Huber's ψ at a standard normal Z: E[Zψ], E[ψ²], Var[Zψ] and E[Z²ψ′].
DELTA, C1, C2, C3 = 0.82137477, 0.71016455, 0.80956211, 0.38702703
MAX_STEPS = 2000
RATES = 1.0, 0.25, 0.05
"""Shares of a full step, tried in turn: with few instruments full steps can circle a root."""


@method("raps", min_instruments=3, citation="Zhao et al. (2020), Annals of Statistics 48:1742")
def raps(data: Instruments, *, over_dispersion: bool = True) -> Estimate:
    """MR-RAPS: the profile score with Huber's loss, for weak instruments and balanced pleiotropy.

    Parameters
    ----------
    over_dispersion
        Estimate the variance τ² of the direct effects; otherwise hold it at 0.
    """
    x, y, sx, sy = data.shared(canonical)
    var_x, var_y = sx * sx, sy * sy
    start = through_origin(*whitened(data)).slope
    for rate in RATES:
        beta, tau2, converged = _solve(x, y, var_x, var_y, start, rate, over_dispersion)
        if converged:
            break
    else:
        raise Skip("found no root of the profile score: the instruments are too weak")

    u = var_y + tau2
    v = u + beta**2 * var_x
    g = (x * u + beta * y * var_x) / v
    pull = y * var_x * np.clip((y - beta * x) / np.sqrt(v), -HUBER, HUBER) / v**1.5
    slope = pull.sum() - DELTA * (g @ (x / v))
    variance = C1 * (g @ (g / v))
    if tau2 > 0:
        variance += 4 * C2 * (beta * (pull @ (1 / u)) / (DELTA + C3)) ** 2 / np.sum(v**-2)
    weak = table_weakness(data)
    return Estimate(beta, sqrt(variance) / abs(slope), message=weak, identified=not weak, tau2=tau2)


@vectorised
def _solve(
    x: Floats,
    y: Floats,
    var_x: Floats,
    var_y: Floats,
    beta: float,
    rate: float,
    over_dispersion: bool,
) -> tuple[float, float, bool]:
    """Scoring steps on β and τ² together."""
    tau2 = 0.0
    for _ in range(MAX_STEPS):
        score = information = tau_score = tau_information = 0.0
        for j in range(len(x)):
            u = var_y[j] + tau2
            precision = 1 / (u + beta * beta * var_x[j])
            t = (y[j] - beta * x[j]) * sqrt(precision)
            g = (x[j] * u + beta * y[j] * var_x[j]) * precision
            weight = HUBER / abs(t) if abs(t) > HUBER else 1.0
            score += g * weight * t * sqrt(precision)
            information += weight * g * g * precision
            tau_score += (weight * t * t - DELTA) * precision
            tau_information += (DELTA + C3) / 2 * precision * precision
        step = score / information
        tau_step = tau_score / tau_information if over_dispersion else 0.0
        if tau_step < -tau2:
            tau_step = -tau2
        beta += rate * step
        tau2 += rate * tau_step
        if step * step * information + tau_step * tau_step * tau_information < 1e-18:
            return beta, tau2 + (1 - rate) * tau_step, True
    return beta, tau2, False
