"""Solving with a covariance matrix that may be singular, and Newton's method."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dpotrs, dpstrf

from simkit.support.arrays import Floats, Integers

NEGLIGIBLE = 1e-11
"""A variance below this share of its neighbours' is rounding error."""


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
