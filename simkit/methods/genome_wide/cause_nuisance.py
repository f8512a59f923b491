"""CAUSE's first step: the distribution of direct effects, and the errors' correlation.

The likelihood sees a SNP only through its products of z-scores and its two precisions. SNPs that
are alike in these share one row, with their means, so the cost barely grows with their number.
"""

import math
from dataclasses import dataclass

import numpy as np

from simkit.support.arrays import Flags, Floats
from simkit.views.associations import Standardised

NULL_PRIOR = 9.0
"""A Dirichlet(10, 1, …, 1) prior is as many further SNPs that only the null component fits."""
SINGLE_WIDTH = 0.02
JOINT_WIDTH = 0.15
"""Of the bins, in z and in log precision: for one trait, and for both."""
MAX_TABLE = 4_000_000
"""Bins widen until their number times that of the components is below this."""
MAX_STEPS = 200


@dataclass(frozen=True, eq=False)
class Nuisance:
    """A mixture of independent normal direct effects on the z/√N scale: an entry a component."""

    sd_exposure: Floats
    sd_outcome: Floats
    weights: Floats
    rho: float
    """The correlation of a SNP's two errors."""
    converged: bool = True


def fit_nuisance(effects: Standardised) -> Nuisance:
    """The posterior mode, given no causal or shared effect."""
    z_x, z_y = (
        effects.beta_exposure / effects.se_exposure,
        effects.beta_outcome / effects.se_outcome,
    )
    n_x, n_y = effects.se_exposure**-2, effects.se_outcome**-2
    sd_x, sd_y = (
        grid.ravel() for grid in np.meshgrid(_candidates(z_x, n_x), _candidates(z_y, n_y))
    )
    places = _stretch(z_x), _stretch(z_y), _log_ratio(n_x), _log_ratio(n_y)
    width = JOINT_WIDTH
    while True:
        counts, (xx, xy, yy, mean_n_x, mean_n_y) = _bin(
            [z_x * z_y > 0, *(place / width for place in places)],
            [z_x * z_x, z_x * z_y, z_y * z_y, n_x, n_y],
        )
        if len(counts) * len(sd_x) <= MAX_TABLE:
            break
        width *= 1.25
    var_x, var_y = 1 + np.outer(sd_x**2, mean_n_x), 1 + np.outer(sd_y**2, mean_n_y)
    variances, squares = var_x * var_y, var_y * xx + var_x * yy

    def log_densities(rho: float) -> Floats:
        determinant = variances - rho**2
        return -(np.log(determinant) + (squares - 2 * rho * xy) / determinant) / 2

    # The profile's slope in atanh ρ is that at the best weights; secant steps find its zero.
    angle = math.atanh(0.9 * (counts @ xy) / math.sqrt((counts @ xx) * (counts @ yy)))
    weights: Floats = np.zeros(0)
    last = None
    for _ in range(30):
        rho = math.tanh(angle)
        densities = _relative(log_densities(rho))
        weights, solved = _mixture_weights(densities, counts, weights if last else None)
        used = weights > 0
        determinant = variances[used] - rho**2
        scores = (rho + xy - rho * (squares[used] - 2 * rho * xy) / determinant) / determinant
        score = (1 - rho**2) * (weights[used] @ (densities[used] * scores)) / (weights @ densities)
        slope = counts @ score - 4 * angle  # The prior is N(0, 0.5²).
        secant = (last[1] - slope) / (angle - last[0]) if last else 0.0
        step = float(np.clip(slope / (secant if secant > 0 else counts @ score**2 + 4), -0.5, 0.5))
        if abs(step) < 1e-6 or abs(angle) > 5:
            break
        last, angle = (angle, slope), angle + step
    return Nuisance(sd_x[used], sd_y[used], weights[used], rho, solved and abs(step) < 1e-6)


def _candidates(z: Floats, precision: Floats) -> Floats:
    """The SDs that adaptive shrinkage (Stephens 2017) keeps for one trait, and two wider ones."""
    smallest, excess = precision.max() ** -0.5 / 10, ((z * z - 1) / precision).max()
    largest = 2 * math.sqrt(excess) if excess > 0 else 8 * smallest
    halvings = max(math.ceil(2 * math.log2(largest / smallest)), 0)
    grid = np.r_[0, largest * 2.0 ** (-np.arange(halvings, -1, -1) / 2)]
    places: list[Floats | Flags] = [
        _stretch(z) / SINGLE_WIDTH,
        _log_ratio(precision) / SINGLE_WIDTH / 2,
    ]
    counts, (square, precision) = _bin(places, [z * z, precision])
    variance = 1 + np.outer(grid**2, precision)
    weights, _ = _mixture_weights(_relative(-(np.log(variance) + square / variance) / 2), counts)
    kept = grid[(weights > 5e-8) | (grid == 0)]
    return np.unique(np.r_[kept, 2 * kept[-1], 4 * kept[-1]])


def _stretch(z: Floats) -> Floats:
    """|z|, drawn in where only wide components reach, so that bins there hold more."""
    return 6 * np.log1p(np.abs(z) / 5)


def _log_ratio(precision: Floats) -> Floats:
    return np.log(precision.max() / precision)


def _bin(places: list[Floats | Flags], values: list[Floats]) -> tuple[Floats, list[Floats]]:
    """The count and mean values of each occupied cell of the unit lattice."""
    key = np.zeros(len(places[0]), np.int64)
    for place in places:
        index = place.astype(np.int64)
        key = key * (index.max() + 1) + index
    if key.max() > 4 * len(key):
        key = np.unique(key, return_inverse=True)[1]
    counts = np.bincount(key)
    cells = np.flatnonzero(counts)
    return counts[cells].astype(float), [np.bincount(key, v)[cells] / counts[cells] for v in values]


def _relative(log_densities: Floats) -> Floats:
    # The floor keeps subnormal numbers, which are slow, out of the products.
    return np.exp(np.maximum(log_densities - log_densities.max(axis=0), -100))


def _mixture_weights(
    densities: Floats, counts: Floats, start: Floats | None = None
) -> tuple[Floats, bool]:
    """The best weights of the components (rows), with exact zeros, and whether they converged.

    Minimising Σw − mean log-likelihood over w ≥ 0 needs no constraint on the sum. Each Newton
    step is then a small non-negative least-squares problem (Kim et al. 2020, mix-SQP).
    """
    from scipy.linalg.lapack import dpotrf, dtrtrs
    from scipy.optimize import nnls

    size = len(densities)
    densities = np.column_stack([densities, np.arange(size) == 0])
    shares = np.append(counts, NULL_PRIOR) / (counts.sum() + NULL_PRIOR)
    weights = np.full(size, 1 / size) if start is None else start
    for _ in range(5 if start is None else 1):  # EM is quick to get each SNP roughly fitted.
        weights = weights * (densities @ (shares / (weights @ densities)))
    fitted, root_shares = weights @ densities, np.sqrt(shares)
    for _ in range(MAX_STEPS):
        scaled = densities * (root_shares / fitted)
        gradient, hessian = 1 - scaled @ root_shares, scaled @ scaled.T
        hessian.flat[:: size + 1] = hessian.diagonal() * (1 + 1e-11) + 1e-11
        root = dpotrf(hessian)[0]
        target = nnls(root, root @ weights - dtrtrs(root, gradient, trans=1)[0], maxiter=50 * size)[
            0
        ]
        step = target - weights
        promise, change = -gradient @ step, step @ densities / fitted
        if promise < 1e-13:
            return target / target.sum(), True
        # A SNP whose density collapses would take many steps to recover.
        length = 0.9 / max(-change.min(), 0.9)
        while shares @ np.log1p(length * change) - length * step.sum() < 0.01 * length * promise:
            length /= 2
        weights = weights + length * step
        fitted = weights @ densities
    return weights / weights.sum(), False
