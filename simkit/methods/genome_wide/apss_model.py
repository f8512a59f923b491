"""MR-APSS's likelihood and its maximum (Hu et al. 2022, supplement section 1).

An instrument's two effects are normal, with the background's covariance B, and with probability π
a foreground adds ℓG. Each density is conditional on the instrument having been selected.

The search runs over (s, c, t, π), where G = [[s², r·s·c], [r·s·c, c² + t]]. With r = 1 that is
σ = s, β = c / s and τ² = t: unlike β, these stay small and well scaled as the foreground fades.
"""

import math
from dataclasses import dataclass
from itertools import product
from operator import attrgetter

import numpy as np

from simkit.support.arrays import Floats, compiled
from simkit.support.errors import Skip
from simkit.views import Background
from simkit.views.associations import Standardised

# The floor on s keeps β defined, as the direction in which a foreground would first appear.
LOWER = np.array([1e-3, -np.inf, 0.0, 1e-4])
UPPER = np.array([np.inf, np.inf, np.inf, 0.9999])
TOLERANCE = 1e-11
"""A search ends when Newton's step promises less log-likelihood than this."""
MAX_STEPS = 200
WEAK_FOREGROUND = 5.0
"""A foreground that adds less log-likelihood than this barely identifies β."""
GAIN = attrgetter("gain")


@dataclass(frozen=True, eq=False)
class Peak:
    """A maximum of the likelihood, in the model's scaled units."""

    point: Floats
    gain: float
    """The log-likelihood above that of the background alone."""
    hessian: Floats
    converged: bool


class Model:
    """The likelihood of some instruments, each of which has |z| above `cutoff`.

    Each trait is scaled so that the background's variance per unit of LD score is about 1.
    """

    def __init__(
        self, effects: Standardised, ld_score: Floats, background: Background, cutoff: float
    ) -> None:
        se_x, se_y, c, omega = (
            effects.se_exposure,
            effects.se_outcome,
            background.C,
            background.Omega,
        )
        xx = ld_score * omega[0, 0] + c[0, 0] * se_x**2
        xy = ld_score * omega[0, 1] + c[0, 1] * se_x * se_y
        yy = ld_score * omega[1, 1] + c[1, 1] * se_y**2
        if improper := np.count_nonzero(~((xx > 0) & (xx * yy > xy**2))):
            raise Skip(
                f"C and Omega give {improper} of {len(xx)} instruments a background covariance "
                "that is not positive definite"
            )
        self.unit_x = u = math.sqrt(xx.sum() / ld_score.sum())
        self.unit_y = v = math.sqrt(yy.sum() / ld_score.sum())
        x, y, cut = effects.beta_exposure / u, effects.beta_outcome / v, cutoff * se_x / u
        rows = x, y, xx / u**2, xy / (u * v), yy / v**2, ld_score, cut, np.zeros_like(x)
        self._snps = np.array(rows)
        self._snps[7] = self._log_ratios(0.0, 0.0, 0.0)
        self.background_loglik = float(self._snps[7].sum()) - len(x) * math.log(2 * np.pi * u * v)

    def fit(self, r_f: float = 0.0) -> tuple[Peak, Peak]:
        """The maxima with β = 0, where the foreground has correlation `r_f`, and with β free."""
        # The likelihood can have several peaks: a rare, strong foreground, or a common, faint one.
        sigma2, tau2, share = self._best_of_grid()
        excess = self._excess_variance()
        nulls = [self._fit_null(sigma2, tau2, share, r_f), self._fit_null(excess, 1.0, 0.5, r_f)]
        weak = max(map(GAIN, nulls)) < WEAK_FOREGROUND
        starts = [(math.sqrt(excess), 0.0, 1.0, 0.5)]
        if weak:
            for s, ratio, pi in (math.sqrt(excess), 0.5, 0.05), (1.0, 2.0, 0.01):
                starts += [(s, ratio * s, 0.1, pi), (s, -ratio * s, 0.1, pi)]
        free = max(map(self.fit_free, starts), key=GAIN)
        if weak or r_f:
            s, c, t, pi = free.point
            nulls.append(self._fit_null(s * s, c * c + t, pi, r_f))
        null = max(nulls, key=GAIN)
        # Last from the null's own G, so that the likelihood ratio cannot be negative.
        s, c, t, pi = null.point
        return null, max(free, self.fit_free((s, r_f * c, t + (1 - r_f**2) * c**2, pi)), key=GAIN)

    def fit_free(self, start: Floats | tuple[float, ...]) -> Peak:
        return self._climb(np.array(start), 1.0, LOWER, UPPER)

    def _fit_null(self, sigma2: float, tau2: float, pi: float, r_f: float) -> Peak:
        lower, upper = LOWER.copy(), UPPER.copy()
        lower[1] = 0.0
        # τ² is t without a correlation, and c² with one.
        upper[2 if r_f else 1] = 0.0
        start = np.array([math.sqrt(sigma2), math.sqrt(tau2), tau2, pi])
        return self._climb(start, r_f, lower, upper)

    def _best_of_grid(self) -> tuple[float, float, float]:
        """A first σ², τ² and π for β = 0."""
        shares = np.array([0.02, 0.1, 0.3, 0.6, 0.95])
        grid = list(product(self._excess_variance() * 4.0 ** np.arange(-3, 3), (0.0, 0.25, 2.0)))
        ratios = np.array([self._log_ratios(g11, 0.0, g22) for g11, g22 in grid])[:, None]
        top = np.maximum(ratios, 0)
        mixed = shares[:, None] * np.exp(ratios - top) + (1 - shares[:, None]) * np.exp(-top)
        best, share = divmod(int((np.log(mixed) + top).sum(axis=2).argmax()), len(shares))
        return *grid[best], shares[share]

    def _excess_variance(self) -> float:
        x, _, xx, _, _, ld, _, _ = self._snps
        return max(float((x @ x - xx.sum()) / ld.sum()), 0.1)

    def strength(self, peak: Peak) -> float:
        """The posterior mean of Σγ² over the instruments with a foreground (equation 47)."""
        s, c, t, pi = peak.point
        x, y, xx, xy, yy, ld, _, _ = self._snps
        xx, xy, yy = xx + ld * s * s, xy + ld * s * c, yy + ld * (c * c + t)
        weight_x, weight_y = (
            ld * s * np.array([s * yy - c * xy, c * xx - s * xy]) / (xx * yy - xy**2)
        )
        mean = weight_x * x + weight_y * y
        variance = ld * s * (s - weight_x * s - weight_y * c)
        log_odds = self._log_ratios(s * s, s * c, c * c + t) + math.log(pi / (1 - pi))
        return float((1 + np.tanh(log_odds / 2)) / 2 @ (mean**2 + variance)) * self.unit_x**2

    def _log_ratios(self, g11: float, g12: float, g22: float) -> Floats:
        """Each instrument's log density with this foreground, less that without."""
        ratios = np.empty(self._snps.shape[1])
        _mixture(self._snps, g11, g12, g22, 0.0, ratios, np.zeros(4), np.zeros((4, 4)))
        return ratios

    def _evaluate(self, point: Floats, r: float) -> tuple[float, Floats, Floats]:
        """The gain, with its gradient and Hessian in (s, c, t, π)."""
        s, c, t, pi = point.tolist()
        first, second, ratios = np.zeros(4), np.zeros((4, 4)), np.empty(self._snps.shape[1])
        gain = _mixture(self._snps, s * s, r * s * c, c * c + t, pi, ratios, first, second)
        jacobian = np.array(
            [[2 * s, r * c, 0, 0], [0, r * s, 2 * c, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
        )
        hessian = jacobian @ second @ jacobian.T
        hessian[0, 0] += 2 * first[0]
        hessian[1, 1] += 2 * first[2]
        hessian[0, 1] = hessian[1, 0] = hessian[0, 1] + r * first[1]
        return gain, jacobian @ first, hessian

    def _climb(self, start: Floats, r: float, lower: Floats, upper: Floats) -> Peak:
        """Newton's method within bounds, halving each step until it gains."""
        point = start.clip(lower, upper)
        gain, gradient, hessian = self._evaluate(point, r)
        step = np.empty(4)
        for _ in range(MAX_STEPS):
            promise = _newton_step(point, gradient, hessian, lower, upper, step)
            done = promise < TOLERANCE + 1e-13 * abs(gain)  # Below that, rounding decides.
            for _ in range(40):
                trial = (point + step).clip(lower, upper)
                found = self._evaluate(trial, r)
                if found[0] >= gain or done:
                    break
                step /= 2
            else:
                return Peak(point, gain, hessian, converged=promise < 1e-6)
            point, (gain, gradient, hessian) = trial, found
            if done:
                return Peak(point, gain, hessian, converged=True)
        return Peak(point, gain, hessian, converged=False)


@compiled
def _newton_step(
    point: Floats, gradient: Floats, hessian: Floats, lower: Floats, upper: Floats, step: Floats
) -> float:
    """Put an uphill step in `step`, and return the gain that it promises to first order."""
    size = len(point)
    held, system = np.empty(size), np.empty((size, size + 1))
    for i in range(size):
        blocked = point[i] >= upper[i] if gradient[i] > 0 else point[i] <= lower[i]
        held[i] = blocked or lower[i] == upper[i]
    damping = 0.0
    while damping < 1e30:
        for i in range(size):
            for k in range(size):
                system[i, k] = 0.0 if held[i] or held[k] else -hessian[i, k]
            system[i, i] += held[i] + damping * (abs(hessian[i, i]) + 1e-12)
            system[i, size] = 0.0 if held[i] else gradient[i]
        concave = True
        for i in range(size):  # Gauss-Jordan; positive pivots show that the model has a top.
            concave &= system[i, i] > 0
            for row in range(size):
                factor = 0.0 if row == i else system[row, i] / system[i, i]
                for k in range(size + 1):
                    system[row, k] -= factor * system[i, k]
        if not concave:
            damping = max(4 * damping, 1e-3)
            continue
        promise, reach, feasible = 0.0, 1.0, True
        for i in range(size):
            step[i] = system[i, size] / system[i, i]
            promise += step[i] * gradient[i]
            if step[i] != 0:
                room = ((upper[i] if step[i] > 0 else lower[i]) - point[i]) / step[i]
                reach = min(reach, room)
                if room <= 0:
                    held[i], feasible = 1.0, False
        if feasible:
            for i in range(size):
                step[i] *= min(reach * (1 + 1e-9), 1.0)  # Just past a bound, to be clipped onto it.
            return promise
    return np.nan


@compiled
def _mixture(
    snps: Floats,
    g11: float,
    g12: float,
    g22: float,
    pi: float,
    ratios: Floats,
    first: Floats,
    second: Floats,
) -> float:
    """Fill in the log density ratios; if π > 0, also the gain and its derivatives in (G, π)."""
    gain = 0.0
    for j in range(snps.shape[1]):
        x, y, ld = snps[0, j], snps[1, j], snps[5, j]
        v11, v12, v22 = snps[2, j] + ld * g11, snps[3, j] + ld * g12, snps[4, j] + ld * g22
        inverse = 1 / (v11 * v22 - v12 * v12)
        p11, p12, p22 = v22 * inverse, -v12 * inverse, v11 * inverse
        u1, u2 = p11 * x + p12 * y, p12 * x + p22 * y
        # The chance of selection is tail·exp(−far), which cannot underflow.
        a = snps[6, j] / math.sqrt(v11)
        far = 0.0 if a < 30 else a * a / 2
        if a < 30:
            tail = math.erfc(a / math.sqrt(2))
        else:
            tail = math.sqrt(2 / math.pi) * (1 - (1 - (3 - 7.5 / far) / (a * a)) / (a * a)) / a
        ratio = math.log(math.sqrt(inverse) / tail) + far - (u1 * x + u2 * y) / 2 - snps[7, j]
        ratios[j] = ratio
        if pi == 0:
            continue
        smaller = math.exp(-abs(ratio))
        fore, back = (1.0, smaller) if ratio > 0 else (smaller, 1.0)
        total = pi * fore + (1 - pi) * back
        gain += max(ratio, 0.0) + math.log(total)
        fore, back = fore / total, back / total
        mills = math.sqrt(2 / math.pi) * math.exp(far - a * a / 2) / tail
        bend = a * mills * (3 + a * (mills - a)) / (4 * v11 * v11)
        d11 = ld * (u1 * u1 - p11 - a * mills / v11) / 2
        d12, d22 = ld * (u1 * u2 - p12), ld * (u2 * u2 - p22) / 2
        valid, cross = pi * fore, fore * back
        own, doubt = valid * ld * ld, pi * (1 - pi) * cross
        first[0] += valid * d11
        first[1] += valid * d12
        first[2] += valid * d22
        first[3] += fore - back
        second[0, 0] += doubt * d11 * d11 + own * (p11 * (p11 / 2 - u1 * u1) + bend)
        second[0, 1] += doubt * d11 * d12 + own * (p11 * p12 - u1 * (p11 * u2 + p12 * u1))
        second[0, 2] += doubt * d11 * d22 + own * p12 * (p12 / 2 - u1 * u2)
        second[1, 1] += doubt * d12 * d12 + own * (p12 * (p12 - 2 * u1 * u2) + p11 * p22)
        second[1, 1] -= own * (p11 * u2 * u2 + p22 * u1 * u1)
        second[1, 2] += doubt * d12 * d22 + own * (p22 * p12 - u2 * (p22 * u1 + p12 * u2))
        second[2, 2] += doubt * d22 * d22 + own * p22 * (p22 / 2 - u2 * u2)
        second[0, 3] += cross * d11
        second[1, 3] += cross * d12
        second[2, 3] += cross * d22
        second[3, 3] -= (fore - back) ** 2
    for i in range(4):
        for k in range(i):
            second[i, k] = second[k, i]
    return gain
