"""cML's likelihood, for every number K of invalid instruments at once.

With all else profiled out, twice the negative log-likelihood is the sum of the m − K smallest of
(y − θx)² / (sy² + θ²sx²). One sort at a θ therefore serves every K.
"""

import numpy as np

from simkit.methods.instruments.effects import batches
from simkit.support.arrays import Floats, Integers, compiled, vectorised

MAX_STEPS = 100


class TrimmedFits:
    """The best fits found so far, a row to a table and a column to each K from 0 to m − 2.

    `x` and `y` hold a table to a row. The search starts from `starts` quantiles of its ratios.
    """

    def __init__(self, x: Floats, y: Floats, sx: Floats, sy: Floats, starts: int) -> None:
        tables, count = x.shape
        self._data = x, y, sx * sx, sy * sy
        self.deviance = np.full((tables, count - 1), np.inf)
        self.theta = np.zeros_like(self.deviance)
        self.information = np.zeros_like(self.deviance)
        self._largest_kept = np.zeros_like(self.deviance)
        self._polished_at = np.full_like(self.deviance, np.inf)

        ratios = np.sort(y / np.where(x == 0, sx, x))
        place = np.linspace(0, count - 1, starts)
        below = np.minimum(place.astype(int), count - 2)
        quantiles = ratios[:, below] + (place - below) * (ratios[:, below + 1] - ratios[:, below])
        self._visit(np.repeat(np.arange(tables), starts), quantiles.ravel())

    def polish(self, wanted: Integers) -> bool:
        """Refit θ on the instruments kept at each wanted K, and trim afresh. False once done."""
        gained = self.deviance[:, wanted] < self._polished_at[:, wanted] * (1 - 1e-13)
        tables, columns = np.divmod(np.flatnonzero(gained), len(wanted))
        at = tables, wanted[columns]
        self._polished_at[at] = self.deviance[at]
        theta, information = self.theta[at], self.information[at]
        _refit(*self._data, *at, self._largest_kept[at], theta, information)
        self.information[at] = information
        moved = theta != self.theta[at]
        self._visit(tables[moved], theta[moved])
        return len(tables) > 0

    def _visit(self, tables: Integers, theta: Floats) -> None:
        count = self._data[0].shape[1]
        for batch in batches(len(tables), count):
            losses = np.empty((batch.stop - batch.start, count))
            _losses(*self._data, tables[batch], theta[batch], losses)
            losses.sort()
            _keep_best(
                losses, tables[batch], theta[batch], self.deviance, self.theta, self._largest_kept
            )


@compiled
def _loss(x: float, y: float, var_x: float, var_y: float, theta: float) -> float:
    # Not `vectorised`: `_refit` must get, to the last bit, the losses that were sorted.
    residual = y - theta * x
    return residual * residual / (var_y + theta * theta * var_x)


@compiled
def _losses(
    x: Floats, y: Floats, var_x: Floats, var_y: Floats, tables: Integers, theta: Floats, out: Floats
) -> None:
    for row in range(len(tables)):
        xs, ys, losses, at = x[tables[row]], y[tables[row]], out[row], theta[row]
        for j in range(len(losses)):
            losses[j] = _loss(xs[j], ys[j], var_x[j], var_y[j], at)


@compiled
def _keep_best(
    losses: Floats,
    tables: Integers,
    theta: Floats,
    deviance: Floats,
    best_theta: Floats,
    largest_kept: Floats,
) -> None:
    count = losses.shape[1]
    for row in range(len(tables)):
        table, total = tables[row], losses[row, 0]
        for j in range(1, count):
            total += losses[row, j]
            k = count - 1 - j
            if total < deviance[table, k]:
                deviance[table, k] = total
                best_theta[table, k] = theta[row]
                largest_kept[table, k] = losses[row, j]


@compiled
def _refit(
    x: Floats,
    y: Floats,
    var_x: Floats,
    var_y: Floats,
    tables: Integers,
    trimmed: Integers,
    largest_kept: Floats,
    theta: Floats,
    information: Floats,
) -> None:
    """Move each θ to the optimum for the instruments that it keeps."""
    count = len(var_x)
    kept = np.empty(count)
    for row in range(len(tables)):
        xs, ys, at, limit = x[tables[row]], y[tables[row]], theta[row], largest_kept[row]
        surplus = trimmed[row] - count
        for j in range(count):
            within = _loss(xs[j], ys[j], var_x[j], var_y[j], at) <= limit
            kept[j] = within
            surplus += within
        for j in range(count if surplus else 0):
            if surplus and _loss(xs[j], ys[j], var_x[j], var_y[j], at) == limit:
                kept[j] = 0.0
                surplus -= 1
        theta[row], information[row] = _newton(xs, ys, var_x, var_y, kept, at)


@vectorised
def _newton(
    x: Floats, y: Floats, var_x: Floats, var_y: Floats, kept: Floats, theta: float
) -> tuple[float, float]:
    """Newton's steps, halved where they overshoot. Gives θ and the information there."""
    least, step, information = np.inf, 0.0, 0.0
    for _ in range(MAX_STEPS):
        trial = theta + step
        deviance = score = expected = observed = 0.0
        for j in range(len(x)):
            precision = 1 / (var_y[j] + trial * trial * var_x[j])
            residual = y[j] - trial * x[j]
            mean = (x[j] * var_y[j] + trial * y[j] * var_x[j]) * precision
            tilt = trial * var_x[j] * residual * precision
            weight = kept[j] * precision
            deviance += weight * residual * residual
            score += weight * mean * residual
            expected += weight * mean * mean
            observed += weight * ((mean + tilt) ** 2 - var_x[j] * residual * residual * precision)
        if deviance < least:
            theta, least, information = trial, deviance, observed
            step = score / (observed if observed > 0.01 * expected else expected)
        else:
            step /= 2
        if not step * step * expected > 1e-10:
            break
    return theta, information
