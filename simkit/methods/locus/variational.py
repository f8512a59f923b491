"""Variational Bayes for CaMMEL: spike-and-slab regression, and matrix factorization."""

from dataclasses import dataclass

import numpy as np

from simkit.support.arrays import Flags, Floats, Integers, vectorised

TOLERANCE = 1e-8
MAX_SWEEPS = 1000
FACTOR_ROUNDS = 20


@dataclass(frozen=True)
class Prior:
    """An effect is N(0, slab_variance) with these log-odds, and otherwise 0."""

    slab_variance: float
    log_odds: float


@dataclass(frozen=True, eq=False)
class Regression:
    effect: Floats
    """Posterior means."""
    evidence: Floats
    """Posterior less prior log-odds of inclusion."""
    converged: bool


def regress(gram: Floats, projection: Floats, prior: Prior) -> Regression:
    """Coordinate ascent for y = Mθ + N(0, I), given MᵀM and Mᵀy."""
    strength = abs(projection) / np.sqrt(np.maximum(gram.diagonal(), np.finfo(float).tiny))
    order = np.argsort(-strength, kind="stable")
    effect, evidence, second_moment = np.zeros((3, len(order)))
    converged = _ascend(
        np.ascontiguousarray(gram),
        np.array(projection),
        order,
        float(prior.slab_variance),
        float(prior.log_odds),
        MAX_SWEEPS,
        effect,
        evidence,
        second_moment,
    )
    return Regression(effect, evidence, converged)


@vectorised
def _ascend(
    gram: Floats,
    projection: Floats,
    order: Integers,
    slab_variance: float,
    log_odds: float,
    sweeps: int,
    effect: Floats,
    evidence: Floats,
    second_moment: Floats,
) -> bool:
    """Update the last three in place, and say whether the effects have stopped moving."""
    for _ in range(sweeps):
        moved = 0.0
        for k in order:
            before, effect[k] = effect[k], 0.0
            residual = projection[k]
            for j in range(len(effect)):
                residual -= gram[k, j] * effect[j]
            variance = 1 / (gram[k, k] + 1 / slab_variance)
            mean = variance * residual
            evidence[k] = 0.5 * (np.log(variance / slab_variance) + mean * residual)
            included = 1 / (1 + np.exp(-evidence[k] - log_odds))
            effect[k] = included * mean
            second_moment[k] = included * (mean * mean + variance)
            moved = max(moved, abs(effect[k] - before))
        if moved < TOLERANCE:
            return True
    return False


@dataclass(frozen=True, eq=False)
class Factors:
    """The factors of a matrix A that stand out from unit noise, the strongest first."""

    eigenvalues: Floats
    """Of AᵀA."""
    directions: Floats
    """Their eigenvectors: columns of A × factors."""
    shrinkage: Floats


def find_factors(gram: Floats, n_rows: int, *, caution: float = 1.0) -> Factors:
    """The closed-form empirical variational Bayes solution of Nakajima et al. (2013), given AᵀA.

    `caution` multiplies the threshold on the eigenvalues.
    """
    from scipy.linalg import eigh

    short, long = sorted((n_rows, len(gram)))
    aspect = short / long
    tau = 2.5129 * np.sqrt(aspect)
    threshold = caution * long * (1 + tau) * (1 + aspect / tau)
    values, vectors = eigh(gram, subset_by_value=(threshold, np.inf), check_finite=False)
    values, vectors = values[::-1], vectors[:, ::-1]
    signal = 1 - (short + long) / values
    return Factors(
        values, vectors, (signal + np.sqrt(signal**2 - 4 * short * long / values**2)) / 2
    )


@dataclass(frozen=True, eq=False)
class SparseFactors:
    """A ≈ C·Ωᵀ, with normal scores C and spike-and-slab loadings Ω."""

    weights: Floats
    """Columns of A × factors: C = A·weights."""
    loaded: Flags
    """Columns of A × factors: whether the inclusion probability exceeds ½."""


def sparse_factors(gram: Floats, n_rows: int, prior: Prior) -> SparseFactors:
    """Refine the factors of A. The scores stay in its span, so AᵀA is all that is needed."""
    start = find_factors(gram, n_rows)
    size = np.sqrt(start.eigenvalues / n_rows)
    weights = start.directions / size
    loadings = np.ascontiguousarray(start.directions * start.shrinkage * size)
    evidence, second_moment = np.zeros((2, *loadings.shape))
    uncertainty: Floats = np.zeros((len(size), len(size)))
    for _ in range(FACTOR_ROUNDS if len(size) else 0):
        projection = gram @ weights
        scatter = weights.T @ projection + n_rows * uncertainty
        _update_loadings(
            scatter,
            projection,
            float(prior.slab_variance),
            float(prior.log_odds),
            loadings,
            evidence,
            second_moment,
        )
        precision = loadings.T @ loadings
        np.fill_diagonal(precision, 1 + second_moment.sum(axis=0))
        uncertainty = np.linalg.inv(precision)
        weights = loadings @ uncertainty
    return SparseFactors(weights, evidence + prior.log_odds > 0)


@vectorised
def _update_loadings(
    scatter: Floats,
    projection: Floats,
    slab_variance: float,
    log_odds: float,
    loadings: Floats,
    evidence: Floats,
    second_moment: Floats,
) -> None:
    """One sweep of the regression of each column of A on the scores."""
    order = np.arange(len(scatter))
    for column in range(len(loadings)):
        _ascend(
            scatter,
            projection[column],
            order,
            slab_variance,
            log_odds,
            sweeps=1,
            effect=loadings[column],
            evidence=evidence[column],
            second_moment=second_moment[column],
        )
