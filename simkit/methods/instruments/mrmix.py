"""MRMix: the effect at which the most instruments look valid."""

from math import exp, pi, sqrt
from typing import Any

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate, doubts
from simkit.methods.instruments.effects import Effects
from simkit.support.arrays import Floats, vectorised
from simkit.support.errors import Skip
from simkit.views import Instruments

# The authors' grid, start and bounds, which suit standardised effects.
GRID = np.arange(-100, 101) / 100
START_SHARE, START_VARIANCE = 0.6, 1e-5
LEAST_SHARE, MOST_SHARE, MOST_VARIANCE = 1e-4, 0.9999, 0.01
LEAST_DENSITY = 1e-300 * sqrt(2 * pi)
MAX_STEPS = 50_000


@method(
    "mrmix", min_instruments=3, citation="Qi and Chatterjee (2019), Nature Communications 10:1941"
)
def mrmix(data: Instruments) -> Estimate:
    """MRMix: the effect that gives the valid part of a normal mixture its largest share."""
    scaled = data.standardised
    effects = Effects(
        scaled.beta_exposure, scaled.beta_outcome, scaled.se_exposure, scaled.se_outcome
    )
    x, y, sx, sy = effects
    floors = 1.1 * (np.median(sy) ** 2 + GRID**2 * np.median(sx) ** 2)
    shares, variances, settled = fits = np.empty((3, len(GRID)))
    _scan((y - GRID[:, None] * x) ** 2, sy**2 + GRID[:, None] ** 2 * sx**2, floors, fits)
    share = shares.max()
    best = shares == share
    tied = int(best.sum())
    if tied == len(GRID):
        raise Skip("every effect from -1 to 1 gives the same share of valid instruments")
    theta, variance = GRID[best].mean(), variances[best].mean()
    se = _delta_se(effects, theta, share, variance)
    has_se = 0 < se < np.inf
    on_edge, converged = bool(best[0] or best[-1]), bool(settled[best].all())
    return Estimate(
        theta * scaled.to_trait_units,
        se * scaled.to_trait_units if has_se else np.inf,
        message=doubts(
            f"{tied} effects tie for the best, so the SE is unreliable" if tied > 1 else "",
            "the best effect is on the edge of the grid, ±1 SD per SD" if on_edge else "",
            "" if has_se else "the SE is undefined at this fit",
            "" if converged else "the mixture did not converge",
        ),
        identified=tied == 1 and not on_edge and has_se,
        converged=converged,
        valid_share=share,
        sigma2=variance,
        n_tied=tied,
    )


@vectorised
def _scan(squares: Floats, null: Floats, floors: Floats, out: Floats) -> None:
    for row in range(len(floors)):
        out[0, row], out[1, row], out[2, row] = _fit_mixture(squares[row], null[row], floors[row])


@vectorised
def _fit_mixture(squares: Floats, null: Floats, floor: float) -> tuple[float, float, bool]:
    """EM for share · N(0, null) + (1 − share) · N(0, variance), given the squared residuals."""
    count = len(squares)
    valid, invalid = np.empty(count), np.empty(count)
    for j in range(count):
        valid[j] = exp(-0.5 * squares[j] / null[j]) / sqrt(null[j]) + LEAST_DENSITY
    share, variance, tabulated = START_SHARE, START_VARIANCE, 0.0
    for step in range(MAX_STEPS):
        if variance != tabulated:
            tabulated = variance
            for j in range(count):
                invalid[j] = exp(-0.5 * squares[j] / variance) / sqrt(variance) + LEAST_DENSITY
        last_share, last_variance = share, variance
        # EM has chosen its peak by now, and would creep up it for hundreds of steps.
        if step >= 10:
            score, curvature = 0.0, 1e-300
            for j in range(count):
                slope = (valid[j] - invalid[j]) / (share * valid[j] + (1 - share) * invalid[j])
                score += slope
                curvature += slope * slope
            share = _clip(share + _clip(score / curvature, -0.05, 0.05), LEAST_SHARE, MOST_SHARE)
        mass = spread = 0.0
        for j in range(count):
            other = (1 - share) * invalid[j]
            chance = _clip(other / (share * valid[j] + other), 1e-7, 1.0)
            mass += chance
            spread += chance * squares[j]
        share = _clip(1 - mass / count, LEAST_SHARE, MOST_SHARE)
        variance = _clip(spread / mass, floor, MOST_VARIANCE)
        if (
            abs(share - last_share) < 1e-9 * share * (1 - share)
            and abs(variance - last_variance) < 1e-9 * variance
        ):
            return share, variance, True
    return share, variance, False


@vectorised
def _clip(value: float, low: float, high: float) -> float:
    """The lower bound prevails if the two cross."""
    value = high if value > high else value
    return low if value < low else value


def _delta_se(effects: Effects, theta: float, share: float, variance: float) -> float:
    """The delta method, on the condition S = 0 that makes the fitted share stationary in θ."""
    x, y, sx, sy = effects
    # A complex step in each of five inputs, one to a row, gives exact third derivatives.
    tiny = 1e-30
    dx, dy, dtheta, dshare, dvariance = 1j * tiny * np.eye(5)[:, :, None]
    terms = _derivatives(
        x + dx, y + dy, sx, sy, theta + dtheta, share + dshare, variance + dvariance
    )
    _, _, l_ss, l_pt, l_ps, l_st = terms[:, 0].real.sum(axis=-1)
    d_p, d_s, d_ss, d_pt, d_ps, d_st = terms.imag / tiny
    d_condition = d_ss * l_pt + l_ss * d_pt - d_ps * l_st - l_ps * d_st
    _, _, by_theta, by_share, by_variance = d_condition.sum(axis=-1)
    l_pp = d_p[3].sum()
    with np.errstate(all="ignore"):  # A flat likelihood has no SE, which the caller reports.
        determinant = l_pp * l_ss - l_ps**2
        share_moves = (l_ps * d_s - l_ss * d_p) / determinant
        variance_moves = (l_ps * d_p - l_pp * d_s) / determinant
        by_x, by_y = (d_condition + by_share * share_moves + by_variance * variance_moves)[:2]
        slope = by_theta + by_variance * variance_moves[2].sum()
        return float(np.sqrt(np.sum((by_x * sx) ** 2 + (by_y * sy) ** 2)) / abs(slope))


def _derivatives(
    x: Any, y: Any, sx: Floats, sy: Floats, theta: Any, share: Any, variance: Any
) -> Any:
    """Each instrument's ℓ_p, ℓ_s, ℓ_ss, ℓ_pt, ℓ_ps, ℓ_st: p is the share, s the variance, t θ."""
    e, v = y - theta * x, sy**2 + theta**2 * sx**2
    log_valid = -(e * e / v + np.log(v)) / 2
    log_invalid = -(e * e / variance + np.log(variance)) / 2
    top = np.maximum(log_valid.real, log_invalid.real)
    valid, invalid = np.exp(log_valid - top), np.exp(log_invalid - top)
    mixture = share * valid + (1 - share) * invalid
    valid, invalid = valid / mixture, invalid / mixture
    chance = (1 - share) * invalid
    # The derivatives of the two log densities.
    valid_t = (e * x + theta * sx**2 * (e * e / v - 1)) / v
    invalid_t = e * x / variance
    invalid_s = (e * e / variance - 1) / (2 * variance)
    invalid_ss = (0.5 - e * e / variance) / variance**2
    l_p, l_s = valid - invalid, chance * invalid_s
    l_t = share * valid * valid_t + chance * invalid_t
    l_ss = chance * (invalid_s**2 + invalid_ss) - l_s**2
    l_pt = valid * valid_t - invalid * invalid_t - l_p * l_t
    l_ps = -invalid * invalid_s - l_p * l_s
    l_st = chance * invalid_t * (invalid_s - 1 / variance) - l_s * l_t
    return np.array([l_p, l_s, l_ss, l_pt, l_ps, l_st])
