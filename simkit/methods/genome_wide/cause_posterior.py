"""CAUSE's second step: the posteriors of the sharing and causal models, by quadrature.

A variant's likelihood is (1 − q) f(γ) + q f(δ), where δ = γ + η. With the same nodes for γ and δ,
one table of f serves every point, and leave-one-out densities are exact sums over the points.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

from simkit.methods.genome_wide.cause_nuisance import Nuisance
from simkit.support.arrays import Floats, Integers, compiled, vectorised
from simkit.views.associations import Standardised

STEP = 0.15
SHARE_NODES = 16
MAX_NODE_MASS = 0.4
"""An axis on which one node holds more of a posterior than this gets twice the nodes."""
REFINEMENTS = 3
NEGLIGIBLE_MASS = 1e-9


@dataclass(frozen=True, eq=False)
class Posterior:
    """Effects are on the z/√N scale."""

    gamma: Floats
    """The causal model's median, 2.5% and 97.5% quantiles of the causal effect."""
    sharing_eta: float
    sharing_q: float
    """The sharing model's medians of the shared factor's effect, and of its share of variants."""
    elpd_differences: Floats
    """Each variant's leave-one-out log density: the sharing model's less the causal model's."""
    resolved: bool


def prior_sd(ratios: Floats) -> float:
    """The SD of γ and of η, which puts the largest ratio of effects at the 97.5% quantile."""
    return float(np.abs(ratios).max() / ndtri(0.975))


def posterior(effects: Standardised, nuisance: Nuisance, sd: float) -> Posterior:
    """Fit both models to the variants, with N(0, sd²) priors on γ and η and Beta(1, 10) on q."""
    centre, width = _mode(effects, nuisance, sd)
    reach = math.asinh((5 * sd + abs(centre)) / (4 * width))
    step, n_shares = STEP, SHARE_NODES
    for _ in range(REFINEMENTS + 1):
        # Nodes are close near the mode, and ever further apart in the priors' tails.
        u = step * np.arange(-math.ceil(reach / step), math.ceil(reach / step) + 1)
        slopes = centre + 4 * width * np.sinh(u)
        grid = _Grid(effects, nuisance, sd, slopes, np.log(np.cosh(u)), n_shares)
        visited, log_causal = grid.causal_model(towards_zero=-1 if centre > 0 else 1)
        log_sharing = grid.log_mass(len(slopes))[None]
        causal, sharing = _normalised(log_causal), _normalised(log_sharing)
        marginals = causal.sum((1, 2)), causal.sum((0, 2)), sharing.sum((0, 2))
        coarse_slopes = max(marginal.max() for marginal in marginals) > MAX_NODE_MASS
        coarse_shares = max(mass.sum((0, 1)).max() for mass in (causal, sharing)) > MAX_NODE_MASS
        if not (coarse_slopes or coarse_shares):
            break
        step, n_shares = step / (1 + coarse_slopes), n_shares * (1 + int(coarse_shares))
    roots, root_weights = _share_roots(len(grid.shares))
    gamma = _quantiles(u[visited], marginals[0], u[visited[[0, -1]]], [0.5, 0.025, 0.975])
    eta = _quantiles(u, marginals[2], u[[0, -1]], [0.5])[0]
    root = _quantiles(roots, sharing.sum((0, 1)) / root_weights, np.array([0, 1]), [0.5])[0]
    return Posterior(
        gamma=centre + 4 * width * np.sinh(gamma),
        sharing_eta=centre + 4 * width * math.sinh(eta),
        sharing_q=float(root**2),
        elpd_differences=grid.left_out([len(slopes)], sharing) - grid.left_out(visited, causal),
        resolved=not (coarse_slopes or coarse_shares),
    )


def _log_densities(effects: Standardised, nuisance: Nuisance, slopes: Floats) -> Floats:
    """log f, up to a constant: a row for each slope and a column for each variant."""
    x, se_x, y, se_y = (
        effects.beta_exposure,
        effects.se_exposure,
        effects.beta_outcome,
        effects.se_outcome,
    )
    direct = nuisance.sd_exposure[:, None] ** 2
    variance, errors = direct + se_x**2, nuisance.rho * se_x * se_y
    # The density of x, times that of y given x: whose mean is linear, and variance quadratic.
    log_x = np.log(nuisance.weights)[:, None] - (np.log(variance) + x**2 / variance) / 2
    residual, shrunk = y - errors * x / variance, direct * x / variance
    constant = nuisance.sd_outcome[:, None] ** 2 + se_y**2 - errors**2 / variance
    linear, quadratic = -2 * direct * errors / variance, direct * se_x**2 / variance
    table = np.empty((len(slopes), len(x)))
    for row, slope in zip(table, slopes, strict=True):
        spread = constant + slope * (linear + slope * quadratic)
        exponent = log_x - (residual - slope * shrunk) ** 2 / (2 * spread)
        top = exponent.max(axis=0)
        row[:] = top + np.log((np.exp(exponent - top) / np.sqrt(spread)).sum(axis=0))
    return table


def _mode(effects: Standardised, nuisance: Nuisance, sd: float) -> tuple[float, float]:
    """The mode of γ if q were 0, and its SD by the curvature there."""
    slopes = np.linspace(-2 * sd, 2 * sd, 5)
    for _ in range(30):
        heights = _log_densities(effects, nuisance, slopes).sum(axis=1) - (slopes / sd) ** 2 / 2
        best, gap = int(heights[1:-1].argmax()) + 1, slopes[1] - slopes[0]
        left, top, right = heights[best - 1 : best + 2]
        fall = max(2 * top - left - right, (gap / sd) ** 2)
        centre = slopes[best] + gap * np.clip((right - left) / (2 * fall), -1, 1)
        if fall < 30:  # Within a few SDs of its top, the curve is nearly a parabola.
            break
        slopes = centre + gap * np.linspace(-1, 1, 5)
    return float(centre), float(gap / math.sqrt(fall))


@cache
def _share_roots(count: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights for √q, on which the posterior is smoother than on q."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights


class _Grid:
    """The points (γ, δ, q). The last row of each table is for the sharing model's γ = 0."""

    def __init__(
        self,
        effects: Standardised,
        nuisance: Nuisance,
        sd: float,
        slopes: Floats,
        log_weights: Floats,
        n_shares: int,
    ) -> None:
        gammas = np.append(slopes, 0)
        self.log_f = _log_densities(effects, nuisance, gammas)
        self.log_f -= self.log_f.max(axis=0)
        self.f = np.exp(np.maximum(self.log_f, -600))
        roots, weights = _share_roots(n_shares)
        self.shares = roots**2
        self.share_prior = np.log(weights * roots) + 9 * np.log1p(-self.shares)
        gamma_prior = np.append(log_weights, 0) - (gammas / sd) ** 2 / 2
        eta_prior = log_weights - ((slopes - gammas[:, None]) / sd) ** 2 / 2
        self.slope_prior = gamma_prior[:, None] + eta_prior

    def log_mass(self, gamma: int) -> Floats:
        """The unnormalised log posterior at one node of γ: δ by q."""
        loglik = np.empty((len(self.f) - 1, len(self.shares)))
        _log_likelihoods(self.f, self.log_f, gamma, self.shares, loglik)
        return loglik + self.slope_prior[gamma, :, None] + self.share_prior

    def causal_model(self, towards_zero: int) -> tuple[Integers, Floats]:
        """The nodes of γ that matter, found outwards from the middle, and their log masses."""
        count = len(self.f) - 1
        masses, peak = {count // 2: self.log_mass(count // 2)}, -np.inf
        # Towards 0 a second mode can lie, in which the shared factor explains most variants.
        for direction, depth in ((towards_zero, 30), (-towards_zero, 14)):
            for node in range(count // 2 + direction, count if direction > 0 else -1, direction):
                masses[node] = self.log_mass(node)
                peak = max(peak, masses[node].max(), masses[node - direction].max())
                if masses[node].max() < peak - depth:
                    break
        nodes = np.array(sorted(masses))
        return nodes, np.array([masses[node] for node in nodes])

    def left_out(self, gammas: Integers | list[int], mass: Floats) -> Floats:
        """Each variant's log density given all the others, which is −log E[1 / likelihood]."""
        mean_inverse = np.zeros(self.f.shape[1])
        mass = np.where(mass > NEGLIGIBLE_MASS, mass, 0.0)
        for gamma, at_gamma in zip(gammas, mass, strict=True):
            _add_inverses(self.f, int(gamma), self.shares, at_gamma, mean_inverse)
        return -np.log(mean_inverse / mass.sum())


def _normalised(log_mass: Floats) -> Floats:
    mass = np.exp(np.maximum(log_mass - log_mass.max(), -60))
    return mass / mass.sum()


def _quantiles(nodes: Floats, density: Floats, ends: Floats, levels: list[float]) -> Floats:
    from scipy.interpolate import CubicSpline

    edges = np.linspace(ends[0], ends[1], 100 * len(nodes))
    curve = CubicSpline(nodes, np.log(density), bc_type="natural")
    cumulative = np.exp(curve((edges[1:] + edges[:-1]) / 2)).cumsum()
    return np.interp(levels, np.append(0, cumulative) / cumulative[-1], edges)


@vectorised
def _log_likelihoods(f: Floats, log_f: Floats, gamma: int, shares: Floats, out: Floats) -> None:
    """Sum log((1 − q) f(γ) + q f(δ)) over the variants, with one logarithm to a run of them."""
    count = f.shape[1]
    # Over the larger of its two densities a term is at least the least q: no run underflows.
    run = int(-680 / math.log(shares[0])) // 16 * 16
    base, gap = np.empty(count), np.empty(count)
    for delta in range(len(out)):
        offset = 0.0
        for j in range(count):
            inverse = 1 / max(f[gamma, j], f[delta, j])
            base[j], gap[j] = f[gamma, j] * inverse, (f[delta, j] - f[gamma, j]) * inverse
            offset += max(log_f[gamma, j], log_f[delta, j])
        for k in range(len(shares)):
            total = offset
            for start in range(0, count, run):
                product = 1.0
                for j in range(np.uint64(start), np.uint64(min(start + run, count))):
                    product *= base[j] + shares[k] * gap[j]
                total += math.log(product)
            out[delta, k] = total


@compiled
def _add_inverses(f: Floats, gamma: int, shares: Floats, mass: Floats, out: Floats) -> None:
    for delta in range(len(mass)):
        for k in range(len(shares)):
            weight, q = mass[delta, k], shares[k]
            if weight > 0:
                for j in range(len(out)):
                    out[j] += weight / ((1 - q) * f[gamma, j] + q * f[delta, j])
