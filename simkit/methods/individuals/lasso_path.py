"""The exact lasso path of the instruments' direct effects, with the causal effect unpenalised."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dger

from simkit.methods.individuals.algebra import NEGLIGIBLE, Cholesky
from simkit.methods.individuals.reduced_form import (
    MAX_INSTRUMENTS_ITERATIVE,
    ReducedForm,
    reduced_form,
)
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Individuals

MIN_INSTRUMENTS = 3
"""Two instruments that disagree tie exactly, and rounding would choose between them."""
MAX_KNOTS_PER_INSTRUMENT = 20


@dataclass(frozen=True)
class Path:
    penalties: Floats
    """The knots, falling to 0."""
    coefficients: Floats
    """A row for each knot: the direct effects, then the causal effect."""

    def at(self, penalties: Floats) -> Floats:
        """The coefficients, which are linear between knots."""
        place = np.interp(-penalties, -self.penalties, np.arange(len(self.penalties)))
        before, after = (self.coefficients[side(place).astype(int)] for side in (np.floor, np.ceil))
        return before + (place % 1)[:, None] * (after - before)


def lasso_form(data: Individuals) -> ReducedForm:
    form = reduced_form(data, MAX_INSTRUMENTS_ITERATIVE)
    if form.k < MIN_INSTRUMENTS:
        raise Skip(f"needs at least {MIN_INSTRUMENTS} distinct instruments, and has {form.k}")
    return form


def lasso_path(gram: Floats, products: Floats, weights: Floats | None = None) -> Path:
    """Minimise ½ ‖projection on Z of (y − Zα − βx)‖² + λ Σ weights × |α|, for every λ.

    `gram` is Z'Z and `products` is Z'(y, x). The default weights standardise the columns.
    """
    outcome, exposure = products.T
    shared, strength = Cholesky(gram).solve(exposure) @ products
    if not strength > 0:
        raise Skip("the instruments explain none of the exposure in some of the people")
    profiled = gram - np.outer(exposure, exposure / strength)
    if weights is None:
        weights = np.sqrt(np.abs(profiled.diagonal()))
    penalties, direct = _homotopy(profiled, outcome - exposure * shared / strength, weights)
    return Path(penalties, np.column_stack([direct, (shared - direct @ exposure) / strength]))


def minority_doubt(n_invalid: int, k: int) -> str:
    """Both lasso methods rest on a valid majority."""
    if 2 * n_invalid < k:
        return ""
    return f"assumes that most instruments are valid, but finds {n_invalid} of {k} invalid"


def _homotopy(gram: Floats, target: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The knots of ½ α' gram α − target' α + λ Σ weights × |α|, for a gram of rank k − 1.

    With the active columns swept, `level + λ × rate` is the coefficient of an active column, and
    the correlation of an inactive one with the residual. Each knot then costs one sweep.
    """
    k = len(target)
    swept = np.asfortranarray(np.column_stack([gram, target]))
    level, unexplained = swept[:, k], swept.diagonal()
    floor = NEGLIGIBLE * unexplained.max()
    pull = np.zeros(k)  # The signed weights of the active columns.
    penalty, penalties, solutions = np.inf, [], []
    for _ in range(MAX_KNOTS_PER_INSTRUMENT * k):
        active, rate, sign = pull != 0, swept[:, :k] @ pull, np.sign(level)
        may_enter = (unexplained > floor) & (np.count_nonzero(active) < k - 1)
        moves = np.where(active, pull * level < 0, may_enter)
        closing = np.where(active, 0, weights) - sign * rate
        events = np.divide(np.abs(level), closing, out=np.zeros(k), where=moves & (closing > 0))
        column = int(events.argmax())
        penalty = min(penalty, events[column])
        solution = np.where(active, level + penalty * rate, 0)
        penalties.append(penalty)
        solutions.append(solution)
        if penalty == 0:
            return np.array(penalties), np.array(solutions)
        solution[column] = 0
        pull[column] = 0 if active[column] else sign[column] * weights[column]
        _sweep(swept, column, -1 if active[column] else 1)
    raise Skip("the lasso path does not end: too many instruments tie")


def _sweep(matrix: Floats, pivot: int, direction: int) -> None:
    """The symmetric sweep operator in place, or with `direction` −1 its inverse."""
    row, scale = matrix[pivot].copy(), 1 / matrix[pivot, pivot]
    dger(-scale, row[:-1], row, a=matrix, overwrite_a=True)
    row *= direction * scale
    row[pivot] = -scale
    matrix[pivot], matrix[:, pivot] = row, row[:-1]
