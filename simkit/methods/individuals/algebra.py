"""Least squares on dosages, without ever holding a second copy of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrs, dpstrf

from simkit.support.arrays import Floats, Integers, aligned_zeros, vectorised

NEGLIGIBLE = 1e-11
"""A variance below this share of its neighbours' is rounding error."""
BLOCK_ROWS = 504
"""People to a block: few enough to stay in the cache, whose sets a power of two would crowd."""
TILE = 4

Four = tuple[float, float, float, float]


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
        size = -(-(k + 1) // TILE) * TILE
        grams = np.zeros((len(weights), size, size))
        block, scratch = aligned_zeros((size, BLOCK_ROWS)), aligned_zeros((TILE, BLOCK_ROWS))
        block[0] = 1
        for start in range(0, n, BLOCK_ROWS):
            rows, centred = slice(start, start + BLOCK_ROWS), block[1 : k + 1, : n - start]
            np.subtract(self.dosages[rows, columns].T, self.means[:, None], out=centred)
            for gram, weight in zip(grams, weights, strict=True):
                _add_lower_triangle(gram, block, weight[rows], scratch)
        grams = grams[:, : k + 1, : k + 1]
        return np.where(np.tri(k + 1, dtype=bool), grams, grams.transpose(0, 2, 1))


@vectorised
def _add_lower_triangle(gram: Floats, block: Floats, weight: Floats, scaled: Floats) -> None:
    """gram += block diag(weight) block', in 4 × 2 tiles whose sums stay in registers.

    BLAS has no weighted form of this product, and takes up to twice as long on a scaled copy.
    """
    for row in range(0, len(block), TILE):
        for down in range(TILE):
            for i in range(len(weight)):
                scaled[down, i] = block[row + down, i] * weight[i]
        for column in range(0, row + TILE, 2):
            left = right = (0.0, 0.0, 0.0, 0.0)
            for i in range(len(weight)):
                four = scaled[0, i], scaled[1, i], scaled[2, i], scaled[3, i]
                left = _plus(left, block[column, i], four)
                right = _plus(right, block[column + 1, i], four)
            for down in range(TILE):
                gram[row + down, column] += left[down]
                gram[row + down, column + 1] += right[down]


@vectorised
def _plus(sums: Four, a: float, b: Four) -> Four:
    return sums[0] + a * b[0], sums[1] + a * b[1], sums[2] + a * b[2], sums[3] + a * b[3]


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
