"""The latent causal variable model."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import stdtr

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate, doubts
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import GenomeWide

GCP_GRID = np.linspace(-1, 1, 201)
MIN_BLOCK = 5


@method(
    "lcv",
    estimand="gcp",
    citation="O'Connor and Price 2018, Nature Genetics 50:1728",
    exceptions={"row order": "its jackknife blocks are runs of neighbouring SNPs"},
)
def lcv(
    data: GenomeWide,
    *,
    blocks: Annotated[int, Field(ge=3, le=10_000)] = 100,
    outlier_cut: Annotated[float, Field(gt=1)] | None = None,
    fixed_intercepts: bool = False,
    cross_intercept: float | None = None,
) -> Estimate:
    """LCV: the genetic causality proportion, from −1 to 1, and not a causal effect.

    Parameters
    ----------
    blocks
        The number of jackknife blocks.
    outlier_cut
        Intercepts are fitted without SNPs whose z² exceeds this many times the mean.
    fixed_intercepts
        Whether each trait's own intercept is 1.
    cross_intercept
        The intercept between the traits, if it is known: 0 without shared people.
    """
    if data.ld_score is not None and not np.isfinite(data.ld_score).all():
        data = data.take(np.isfinite(data.ld_score))
    data.require_genome_wide("LCV", ld_scores=True)
    if len(data) < MIN_BLOCK * blocks:
        raise Skip(f"needs {MIN_BLOCK} SNPs in each of {blocks} blocks, and has {len(data):,} SNPs")
    own = 1.0 if fixed_intercepts else None
    rho, spread, kappa = _moments(data, blocks, outlier_cut, (own, own, cross_intercept))

    def jackknife_z(left_out: Floats) -> Floats:
        # The published method has √(B + 1) where the usual jackknife has (B − 1) / √B.
        with np.errstate(divide="ignore", invalid="ignore"):
            return left_out.mean(axis=-1) / (left_out.std(axis=-1, ddof=1) * np.sqrt(blocks + 1))

    tilt = np.abs(rho) ** -GCP_GRID[:, None]
    forward, backward = kappa[0] / tilt, kappa[1] * tilt
    scale = np.maximum(1 / np.abs(rho), np.sqrt(forward**2 + backward**2))
    t = np.sign(rho.mean()) * jackknife_z((forward - backward) / scale)
    if not np.isfinite(t).all():
        raise Skip("the jackknife has no spread: the two GWAS may be the same one")
    log_density = -(blocks - 1) / 2 * np.log1p(t**2 / (blocks - 2))
    weights = np.exp(log_density - log_density.max())
    gcp = np.average(GCP_GRID, weights=weights)
    z, h2_z = t[len(t) // 2], jackknife_z(spread)
    noisy, uncorrelated = h2_z.min() < 7, abs(jackknife_z(rho)) < 2
    message = doubts(
        "a heritability has z under 7, so false positives are possible" if noisy else "",
        "the genetic correlation is not significant, so the test is conservative"
        if uncorrelated
        else "",
    )
    return Estimate(
        float(gcp),
        float(np.sqrt(np.average((GCP_GRID - gcp) ** 2, weights=weights))),
        float(2 * stdtr(blocks - 1, -abs(z))),
        message=message,
        identified=not message,
        z=float(z),
        rho=float(rho.mean()),
        rho_se=float(rho.std(ddof=1) * np.sqrt(blocks + 1)),
        h2_z_exposure=float(h2_z[0]),
        h2_z_outcome=float(h2_z[1]),
        p_fully_causal=float(stdtr(blocks - 2, t[-1])),
        p_fully_reverse=float(stdtr(blocks - 2, -t[0])),
    )


def _moments(
    data: GenomeWide, blocks: int, outlier_cut: float | None, known: tuple[float | None, ...]
) -> tuple[Floats, Floats, Floats]:
    """Without each block: the genetic correlation, and each trait's spread and excess moment."""
    a, b, ld = data.z_exposure, data.z_outcome, np.asarray(data.ld_score)
    weight, starts = 1 / np.maximum(ld, 1), np.arange(blocks) * (len(ld) // blocks)

    def left_out(term: Floats) -> Floats:
        by_block = np.add.reduceat(term, starts)
        return by_block.sum() - by_block

    products = a * a, b * b, a * b
    sums = np.array([left_out(term) for term in _terms(weight, ld, products)])
    total, sum_l, sum_ll, sum_y, sum_ly = sums[0], sums[1], sums[2], sums[3::2], sums[4::2]

    # A row for each of the three products, a column for each sample.
    kept = np.repeat(sums[:, None], 3, axis=1)
    if outlier_cut:
        squares = np.array(products[:2])
        cuts = outlier_cut * np.array([left_out(y) for y in squares]) / left_out(np.ones(len(ld)))
        large = np.flatnonzero((squares >= cuts.min(axis=1, keepdims=True)).any(axis=0))
        terms = np.array([*_terms(weight[large], ld[large], tuple(y[large] for y in products))])
        block = np.searchsorted(starts, large, side="right") - 1
        for sample in range(blocks):
            over = (squares[:, large] > cuts[:, sample, None]) & (block != sample)
            kept[:, :, sample] -= terms @ np.array([*over, over.any(axis=0)]).T
    intercepts = np.empty((3, blocks))
    for i, value in enumerate(known):
        w, x, xx, y, xy = kept[[0, 1, 2, 3 + 2 * i, 4 + 2 * i], i]
        intercepts[i] = (xx * y - x * xy) / (w * xx - x * x) if value is None else value

    slopes = (sum_ly - intercepts * sum_l) / sum_ll
    variance = (sum_y / total - intercepts)[:2]
    for trait, positive in zip(
        ("exposure", "outcome"), (slopes[:2] > 0) & (variance > 0), strict=True
    ):
        if not positive.all():
            raise Skip(f"the {trait}'s heritability is not positive in every jackknife sample")
    rho, spread = slopes[2] / np.sqrt(slopes[0] * slopes[1]), np.sqrt(variance)
    fourth = np.array([left_out(weight * products[2] * y) for y in products[:2]]) / total
    noise = 3 * intercepts[:2] * sum_y[2] / total + 3 * intercepts[2] * variance
    return rho, spread, (fourth - noise) / (variance * spread.prod(axis=0)) - 3 * rho


def _terms(weight: Floats, ld: Floats, products: tuple[Floats, ...]) -> Iterator[Floats]:
    """What the regressions sum: the weight times 1, ℓ, ℓ², and then y and ℓy for each product."""
    weighted_ld = weight * ld
    yield from (weight, weighted_ld, weighted_ld * ld)
    for y in products:
        yield from (weight * y, weighted_ld * y)
