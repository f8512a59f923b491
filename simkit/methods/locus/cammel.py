"""CaMMEL: a joint regression of the GWAS on all genes, and three ways to allow for other paths."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.locus.signals import CITATION, Signals, centred, ranking, signals
from simkit.methods.locus.variational import (
    MAX_SWEEPS,
    Prior,
    find_factors,
    regress,
    sparse_factors,
)
from simkit.support.arrays import Floats
from simkit.views import Locus

Variance = Annotated[float, Field(gt=0, le=1e6)]
LogOdds = Annotated[float, Field(ge=-100, le=100)]
SLAB_VARIANCE = 1 / 18
"""That of the mediation example in zqtl's manual."""
PROJECTION_CAUTION = 1.5
"""At the plain threshold, factors that the genes share through LD are subtracted too."""


@method("cammel-naive", citation=CITATION, estimand="direction")
def cammel_naive(
    data: Locus,
    *,
    centre: bool = True,
    joint: bool = True,
    slab_variance: Variance = SLAB_VARIANCE,
    prior_log_odds: LogOdds = 0.0,
) -> Estimate:
    """CaMMEL with an unmediated effect at every SNP."""
    found = signals(data, centre=centre)
    # Normal effects at all SNPs integrate out into extra noise in each component.
    vectors = found.vectors / np.sqrt(1 + slab_variance * data.block.eigenvalues)[:, None]
    return _rank(found, vectors.T @ vectors, Prior(slab_variance, prior_log_odds), joint)


@method("cammel-factorization", citation=CITATION, estimand="direction")
def cammel_factorization(
    data: Locus,
    *,
    centre: bool = True,
    joint: bool = True,
    factors: bool = True,
    slab_variance: Variance = SLAB_VARIANCE,
    prior_log_odds: LogOdds = 0.0,
) -> Estimate:
    """CaMMEL with covariates: the sparse factors that the trait and the genes do not share."""
    found, prior = signals(data, centre=centre), Prior(slab_variance, prior_log_odds)
    gram = found.vectors.T @ found.vectors
    if not factors:
        return _rank(found, gram, prior, joint)
    fit = sparse_factors(gram, len(found.vectors), prior)
    shared = fit.loaded[0] & fit.loaded[1:].any(axis=0)
    weights = fit.weights[:, ~shared]
    projection = gram @ weights
    precision = weights.T @ projection + np.eye(weights.shape[1]) / slab_variance
    gram -= projection @ np.linalg.solve(precision, projection.T)
    return _rank(found, gram, prior, joint, n_factors=len(shared), n_kept=weights.shape[1])


@method("cammel-projection", citation=CITATION, estimand="direction")
def cammel_projection(
    data: Locus,
    *,
    centre: bool = True,
    joint: bool = True,
    rotate: bool = True,
    slab_variance: Variance = SLAB_VARIANCE,
    prior_log_odds: LogOdds = 0.0,
) -> Estimate:
    """CaMMEL after subtracting the factors that survive projection on an unlinked LD block."""
    other = data.independent if rotate else None
    found = signals(data, centre=centre)
    proxy = found.vectors
    if other:
        proxy = other.coordinates(data.block.combine(proxy))
        proxy = centred(proxy, other.burden) if centre else proxy
    fit = find_factors(proxy.T @ proxy, len(proxy), caution=PROJECTION_CAUTION)
    confounding = proxy @ (fit.directions @ (fit.shrinkage * fit.directions[0]))
    if other:
        confounding = data.block.coordinates(other.combine(confounding))
    vectors = np.column_stack([found.trait - confounding, found.genes])
    prior = Prior(slab_variance, prior_log_odds)
    return _rank(found, vectors.T @ vectors, prior, joint, n_factors=len(fit.eigenvalues))


def _rank(found: Signals, gram: Floats, prior: Prior, joint: bool, **extra: Any) -> Estimate:
    """Regress the trait on the genes, given the inner products of them all, the trait first."""
    genes = gram[1:, 1:]
    fit = regress(genes if joint else np.diag(genes.diagonal()), gram[0, 1:], prior)
    return ranking(
        found.present,
        fit.effect,
        score=fit.evidence,
        doubt="" if fit.converged else f"the regression still moved after {MAX_SWEEPS:,} sweeps",
        converged=fit.converged,
        ld_rank=len(found.vectors),
        **extra,
    )
