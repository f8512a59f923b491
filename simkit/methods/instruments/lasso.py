"""MR-Lasso. With one slope, its lasso is Huber's regression, and needs no lasso solver."""

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.instruments.effects import CHI2_95, require_effects
from simkit.methods.instruments.ivw import through_origin, whitened
from simkit.support.arrays import Floats, vectorised
from simkit.views import Instruments

PATH = np.geomspace(1, 1e-4, 100)
"""glmnet's penalties, as shares of the least that leaves every instrument valid."""


@method(
    "lasso",
    min_instruments=3,
    citation="Rees et al. (2019), PLoS ONE 14:e0222362",
    exceptions={
        "allele coding": "the published penalty weights depend slightly on it, unless orient is set"
    },
)
def lasso(data: Instruments, *, orient: bool = False) -> Estimate:
    """MR-Lasso: random-effects IVW on the instruments whose direct effect a lasso sets to 0.

    Parameters
    ----------
    orient
        First recode each SNP for its exposure-raising allele, as MendelianRandomization does.
    """
    require_effects(data, at_least=2)
    x, y = whitened(data)
    if orient:
        x, y = np.abs(x), np.copysign(1, x) * y
    count, line = len(x), through_origin(x, y)
    unit = x * line.se
    # m times the SD of each column of the projection off x: glmnet standardises by it.
    scales = np.sqrt(np.maximum(count * (1 - unit**2) - (1 - unit * unit.sum()) ** 2, 1e-300))
    penalties = PATH * np.max(np.abs(y - line.slope * x) / scales)
    slopes, unexplained, sizes, q = path = np.zeros((4, len(PATH)))
    _trace(x, y, scales, penalties, line.slope, path)

    chosen = _choose(1 - unexplained / line.q, sizes, q) if line.q > 1e-20 else 0
    if chosen:
        valid = np.abs(y - slopes[chosen] * x) <= penalties[chosen] * scales
        line = through_origin(x[valid], y[valid])
    return Estimate(line.slope, line.random_se, n_kept=line.df + 1, penalty=penalties[chosen])


def _choose(r2: Floats, sizes: Floats, q: Floats) -> int:
    """The heterogeneity rule: raise the penalty until the next would let in too much of it."""
    finished = (r2 > 0.999) | (np.diff(r2, prepend=0) < 1e-5 * r2)
    finished[:4], finished[-1] = False, True
    usable = np.flatnonzero((sizes >= 2) & np.isfinite(q))
    rising = usable[usable <= finished.argmax()][::-1]
    sizes = sizes[rising]
    dispersion = np.sqrt(q[rising] / (sizes - 1))
    jumps = (dispersion[1:] > 1) & (np.diff(dispersion) > CHI2_95 / sizes[1:])
    return int(rising[jumps.argmax()]) if jumps.any() else 0


@vectorised
def _trace(
    x: Floats, y: Floats, scales: Floats, penalties: Floats, slope: float, out: Floats
) -> None:
    """At each penalty: the slope, the clipped sum of squares, and the valid set's size and Q."""
    for index in range(len(penalties)):
        # The first penalty puts one instrument exactly on its bound, and that one is valid.
        penalty = penalties[index] * (1 + 1e-12 * (index == 0))
        low, high, leap = -np.inf, np.inf, 0.0
        for _ in range(200):
            score = squares = size = xx = xe = ee = total = 0.0
            for j in range(len(x)):
                residual, bound = y[j] - slope * x[j], penalty * scales[j]
                valid = 1.0 if abs(residual) <= bound else 0.0
                clipped = bound if residual > bound else -bound if residual < -bound else residual
                score += x[j] * clipped
                squares += clipped * clipped
                size += valid
                xx += valid * x[j] * x[j]
                xe += valid * x[j] * residual
                ee += valid * residual * residual
                total += x[j] * x[j]
            if score * score <= 1e-22 * total * squares:
                break
            # The score is piecewise linear and falls: Newton's steps, kept inside a bracket.
            low, high = (slope, high) if score > 0 else (low, slope)
            leap = score / xx if xx > 0 else 2 * leap + score / total
            slope = slope + leap if low < slope + leap < high else (low + high) / 2
            if not abs(slope) < np.inf:
                slope = low if score > 0 else high
                break
        q = ee - xe * xe / xx
        out[0, index], out[1, index], out[2, index] = slope, squares, size
        out[3, index] = 0.0 if q < 0 else q
