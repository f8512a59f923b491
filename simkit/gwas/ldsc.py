"""LD score regression (Bulik-Sullivan et al. 2015), weighted as MR-APSS weights it.

For traits i and k, E[z_i z_k] = c_ik + g_ik √(N_i N_k) ℓ / M. A first pass over each trait gives
the weights of the final pass, which regresses each product of z-scores in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from simkit.gwas.background import Background, genetic_correlation
from simkit.support.arrays import Flags, Floats, Integers, read_only, vectorised
from simkit.support.errors import Skip

MIN_SNPS = 1000
BLOCKS = 200
SOLVES = 3
"""Weighted solves in each step: the published estimator has no test of convergence."""


@dataclass(frozen=True, eq=False)
class Regression:
    """Matrices with a row and a column for each trait; SEs are NaN unless they were asked for."""

    intercepts: Floats
    intercepts_se: Floats
    covariance: Floats
    """The genetic covariance, with the heritabilities on its diagonal. Nothing is clipped."""
    covariance_se: Floats
    r_g: float
    """The genetic correlation of the first and last trait; NaN unless both h² are positive."""
    r_g_se: float
    n_snps: int

    @property
    def h2(self) -> Floats:
        return self.covariance.diagonal()

    @property
    def h2_se(self) -> Floats:
        return self.covariance_se.diagonal()

    @property
    def background(self) -> Background:
        return Background(C=self.intercepts, Omega=self.covariance / self.n_snps)


class Heritability(NamedTuple):
    h2: float
    h2_se: float
    intercept: float
    intercept_se: float


def chi2_limit(n: Floats) -> float:
    """The z² from which a SNP of a real GWAS is too strong for the regression."""
    return max(80.0, float(np.median(n)) / 1000)


def heritability(
    z: Floats, n: Floats, ld_score: Floats, *, n_snps: int | None = None, cut: float | None = 30.0
) -> Heritability:
    """The SNP heritability of one trait. The arguments are those of `regress`."""
    fit = regress([z], [n], ld_score, n_snps=n_snps, cut=cut, standard_errors=True)
    values = fit.covariance, fit.covariance_se, fit.intercepts, fit.intercepts_se
    return Heritability(*(value.item() for value in values))


def regress(
    z: Sequence[Floats],
    n: Sequence[Floats],
    ld_score: Floats,
    *,
    n_snps: int | None = None,
    cut: float | None = 30.0,
    fixed_intercepts: bool = False,
    standard_errors: bool = False,
) -> Regression:
    """Regress the products of the traits' z-scores on the LD scores.

    Parameters
    ----------
    z, n
        For each trait, the z-scores and the sample sizes of the SNPs, in genome order.
    n_snps
        M, the number of SNPs behind the LD scores; by default the number given.
    cut
        The intercepts come from the SNPs whose z² is below this in every trait; None keeps all.
    fixed_intercepts
        Whether each trait's own intercept is 1. That between two traits stays free.
    standard_errors
        Whether to add those of a jackknife over 200 blocks of SNPs.

    Raises
    ------
    Skip
        If the SNPs are few or selected, or their LD scores do not vary.
    """
    z, n = ([read_only(trait, float) for trait in arrays] for arrays in (z, n))
    ld_score = read_only(ld_score, float)
    require_genome_wide(z, ld_score, "LD score regression")
    modest = np.all([trait**2 < (np.inf if cut is None else cut) for trait in z], axis=0)
    n_snps = n_snps or len(ld_score)
    traits, blocks = range(len(z)), BLOCKS if standard_errors else 1
    fixed = 1.0 if fixed_intercepts else None

    # Index 0 of the last axis is the estimate, and the rest are its leave-out values.
    intercepts, covariance = np.empty((2, len(z), len(z), 1 + blocks))
    with np.errstate(all="ignore"):
        floored = read_only(np.maximum(ld_score, 1))
        own = [_Product(z[i], z[i], n[i], n[i], n[i], floored, modest, n_snps) for i in traits]
        first = [product.first_pass(fixed) for product in own]
        for i, k in combinations_with_replacement(traits, 2):
            both = n[i] if i == k else read_only(np.sqrt(n[i] * n[k]))
            product = _Product(z[i], z[k], n[i], n[k], both, ld_score, modest, n_snps)
            product = replace(product, marginals=(*first[i], *first[k]))
            start = first[i][0] if i == k else 0.0, product.slope_of_means(0.0)
            c, g = product.two_step(start, fixed if i == k else None, blocks)
            intercepts[i, k] = intercepts[k, i] = c
            covariance[i, k] = covariance[k, i] = g
    if not np.isfinite(intercepts[..., 0] + covariance[..., 0]).all():
        raise Skip("LD score regression has no finite solution on these z-scores and LD scores")
    r_g = genetic_correlation(covariance)
    return Regression(
        intercepts=intercepts[..., 0],
        intercepts_se=_jackknife_se(intercepts[..., 1:]),
        covariance=covariance[..., 0],
        covariance_se=_jackknife_se(covariance[..., 1:]),
        r_g=float(r_g[0]),
        r_g_se=float(_jackknife_se(r_g[1:])),
        n_snps=n_snps,
    )


def require_genome_wide(z: Sequence[Floats], ld_score: Floats | None, who: str) -> None:
    """Raise Skip if the SNPs are few or selected, or if LD scores are given and do not vary."""
    needs = f"{who} needs genome-wide data"
    if len(z[0]) < MIN_SNPS:
        raise Skip(f"{needs}: at least {MIN_SNPS:,} SNPs, and has {len(z[0]):,}")
    if any(np.count_nonzero(np.abs(trait) < 1) < len(trait) / 100 for trait in z):
        raise Skip(f"{needs}, and these SNPs look selected: under 1% of them have |z| < 1")
    if ld_score is not None and np.ptp(ld_score) < 0.1:
        raise Skip(
            f"{who} needs LD scores that vary: without LD it cannot tell heritability from "
            "confounding"
        )


def _jackknife_se(left_out: Floats) -> Floats:
    blocks = left_out.shape[-1]
    if blocks == 1:
        return np.full(left_out.shape[:-1], np.nan)
    return np.sqrt((blocks - 1) * left_out.var(axis=-1))


@dataclass(eq=False)
class _Product:
    """The regression of z_i z_k on x = ℓN / mean N, where N = √(N_i N_k)."""

    z_i: Floats
    z_k: Floats
    n_i: Floats
    n_k: Floats
    n: Floats
    ld: Floats
    modest: Flags
    n_snps: int
    marginals: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    """Each trait's intercept and h² / M from the first pass, which itself has none."""

    def slope_of_means(self, intercept: float) -> float:
        excess = self.z_i @ self.z_k - intercept * len(self.n)
        return float(self.n_snps * excess / (self.n @ self.ld))

    def first_pass(self, fixed: float | None) -> tuple[float, float]:
        c, h2 = self.two_step((1.0, self.slope_of_means(1.0)), fixed, blocks=1, lowest=0.0)
        return float(c[0]), min(max(float(h2[0]), 0.0), 1.0) / self.n_snps

    def two_step(
        self, start: tuple[float, float], fixed: float | None, blocks: int, lowest: float = -1.0
    ) -> tuple[Floats, Floats]:
        """The intercept from the modest SNPs, then g from all: each with its leave-out values."""
        mean_n = float(self.n.mean())
        to_g = self.n_snps / mean_n
        whole = np.array([0, len(self.n)])

        def sums(c: float, g: float, step: int, solve: int) -> Floats:
            """Those of 1, x, x², y and xy: a column for all SNPs, and one without each block."""
            edges = self._edges(blocks, fixed is None) if solve == SOLVES - 1 else whole
            by_block = np.empty((5, len(edges) - 1))
            per_snp = min(max(g, lowest), 1.0) / self.n_snps
            arrays = self.z_i, self.z_k, self.n_i, self.n_k, self.n, self.ld, self.modest
            flags = step == 2, step == 1 and solve > 0
            _weighted_sums(*arrays, edges, *flags, mean_n, self.marginals, c, per_snp, by_block)
            total = by_block.sum(axis=1, keepdims=True)
            return np.concatenate([total, total - by_block], axis=1)

        c, g = start
        if fixed is None:
            for solve in range(SOLVES):
                w, x, xx, y, xy = sums(c, g, 1, solve)
                slopes = (w * xy - x * y) / (w * xx - x * x)
                intercepts = (y - slopes * x) / w
                c, g = intercepts[0], slopes[0] * to_g
        else:
            intercepts = np.full(1 + blocks, fixed)
        c, g = start
        for solve in range(SOLVES):
            _, x, xx, _, xy = sums(c, g, 2, solve)
            slopes = (xy - intercepts[0] * x) / xx
            c, g = intercepts[0], slopes[0] * to_g
            if solve == 0:
                leverage = x[0] / xx[0]  # Of the intercept on the slope.
        return intercepts, (slopes - leverage * (intercepts - c)) * to_g

    def _edges(self, blocks: int, among_modest: bool) -> Integers:
        """Blocks with equal numbers of the SNPs that the first step used."""
        if blocks == 1:
            return np.array([0, len(self.n)])
        used = np.flatnonzero(self.modest) if among_modest else np.arange(len(self.n))
        return np.r_[0, used[np.arange(1, blocks) * (len(used) - 1) // blocks], len(self.n)]


@vectorised
def _weighted_sums(
    z_i: Floats,
    z_k: Floats,
    n_i: Floats,
    n_k: Floats,
    n: Floats,
    ld: Floats,
    modest: Flags,
    edges: Integers,
    all_snps: bool,
    variance_from_x: bool,
    mean_n: float,
    marginals: tuple[float, ...],
    c: float,
    g: float,
    out: Floats,
) -> None:
    """Weigh each SNP by 1 / (LD score × variance of z_i z_k), and sum by block."""
    c_i, g_i, c_k, g_k = marginals
    for block in range(len(edges) - 1):
        sum_w = sum_x = sum_xx = sum_y = sum_xy = 0.0
        # An unsigned index cannot wrap around, which lets the loop vectorise.
        for j in range(np.uint64(edges[block]), np.uint64(edges[block + 1])):
            x, y, floored = ld[j] * n[j] / mean_n, z_i[j] * z_k[j], max(ld[j], 1.0)
            # The published programs put x for the LD score when they reweight the first step.
            score = max(x, 1.0) if variance_from_x else floored
            variance = (c_i + g_i * n_i[j] * score) * (c_k + g_k * n_k[j] * score)
            variance += (c + g * n[j] * score) ** 2
            w = (modest[j] | all_snps) / (floored * variance)
            sum_w += w
            sum_x += w * x
            sum_xx += w * x * x
            sum_y += w * y
            sum_xy += w * x * y
        out[0, block], out[1, block], out[2, block] = sum_w, sum_x, sum_xx
        out[3, block], out[4, block] = sum_y, sum_xy
