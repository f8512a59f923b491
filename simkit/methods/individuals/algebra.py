"""Least squares on dosages, without ever holding a second copy of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrs, dpstrf

from simkit.support.arrays import Floats, Integers

NEGLIGIBLE = 1e-11
"""A variance below this share of its neighbours' is rounding error."""
BLOCK_ROWS = 512
"""People to a block: enough to keep BLAS busy, and few enough to stay in the cache."""


class Cholesky:
    """A generalised inverse of a covariance matrix: its redundant rows are left out."""

    def __init__(self, matrix: Floats) -> None:
        tolerance = NEGLIGIBLE * matrix.diagonal().max()
        factor, order, rank, _ = dpstrf(matrix.T, tol=tolerance, lower=True)
        self.factor = np.asfortranarray(factor[:rank, :rank])
        self.independent: Integers = order[:rank] - 1

    def solve(self, right: Floats) -> Floats:
        solution = np.zeros(right.shape)
        if len(rows := self.independent):
            solution[rows] = dpotrs(self.factor, right[rows], lower=True)[0]
        return solution


@dataclass(frozen=True)
class Regressors:
    """The matrix X = [1, Z], where Z is the `kept` columns of `dosages` less their `means`."""

    dosages: Floats
    kept: Integers
    means: Floats

    def combine(self, slopes: Floats) -> Floats:
        """Z @ slopes."""
        padded = np.zeros(self.dosages.shape[1])
        padded[self.kept] = slopes
        return self.dosages @ padded - self.means @ slopes

    def predict(self, coefficients: Floats) -> Floats:
        """X @ coefficients."""
        return coefficients[0] + self.combine(coefficients[1:])

    def products(self, values: Floats) -> Floats:
        """X' @ values."""
        total = values.sum()
        return np.append(total, (values @ self.dosages)[self.kept] - total * self.means)

    def grams(self, *weights: Floats) -> Floats:
        """X' diag(w) X for each w, in one pass over the people."""
        n, k = len(self.dosages), len(self.kept)
        columns = slice(None) if k == self.dosages.shape[1] else self.kept
        # A matrix times its own transpose takes half the work, but needs the weights' roots.
        rooted = [bool(w.min() >= 0) for w in weights]
        factors = [np.sqrt(w) if root else w for w, root in zip(weights, rooted, strict=True)]
        grams = np.zeros((len(weights), k + 1, k + 1))
        buffers = np.ones((2, k + 1, min(n, BLOCK_ROWS)))
        for start in range(0, n, BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            block, scaled = buffers[:, :, : n - start]
            np.subtract(self.dosages[rows, columns].T, self.means[:, None], out=block[1:])
            for gram, factor, root in zip(grams, factors, rooted, strict=True):
                np.multiply(block, factor[rows], out=scaled)
                gram += scaled @ (scaled if root else block).T
        return grams


def descend(
    loss: Callable[[Floats], float],
    newton_step: Callable[[Floats], tuple[Floats, Floats]],
    point: Floats,
    max_steps: int = 100,
) -> tuple[Floats, bool]:
    """Minimise `loss` with step halving; return the point reached and whether it converged.

    `newton_step` gives the loss's gradient, and the gradient divided by a curvature.
    """
    lowest = loss(point)
    for _ in range(max_steps):
        gradient, step = newton_step(point)
        if gradient @ step < 1e-10:
            return point - step, True
        for fraction in 0.5 ** np.arange(40):
            trial = point - fraction * step
            with np.errstate(all="ignore"):  # A wild step overflows, and is then refused.
                value = loss(trial)
            if -np.inf < value <= lowest + 1e-14 * abs(lowest):
                break
        else:
            break
        point, lowest = trial, value
    return point, False
