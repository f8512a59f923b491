"""The one door for metrics, built-in or not."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simkit.scoring.fits import Fits, Score
from simkit.support.arrays import Flags
from simkit.support.discovery import discover
from simkit.support.errors import InputError, unknown

Function = Callable[[Fits], NDArray[Any] | Score | None]
Scope = Literal["all", "known", "null", "causal"]


def true_nulls(fits: Fits) -> Flags:
    """The rows with no effect. LCV tests both directions at once, so its nulls have neither."""
    null = fits.truth == 0
    if fits.method.estimand != "gcp" or "exposure" not in fits.columns.table:
        return null
    backwards = set(zip(fits.outcome[~null], fits.exposure[~null], strict=True))
    pairs = zip(fits.exposure, fits.outcome, strict=True)
    return null & np.array([pair not in backwards for pair in pairs], bool)


SCOPES: dict[str, Callable[[Fits], Flags]] = {
    "all": lambda fits: np.ones(len(fits), bool),
    "known": lambda fits: np.isfinite(fits.truth),
    "null": true_nulls,
    "causal": lambda fits: np.abs(fits.truth) > 0,
}


@dataclass(frozen=True, eq=False)
class Metric:
    """A decorated function and what it declares."""

    name: str
    function: Function
    needs: tuple[str, ...]
    truth: Scope
    keep_failed: bool
    applies: Callable[[Fits], bool]

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    def in_scope(self, fits: Fits) -> Fits:
        """The rows whose truth this metric is about."""
        return fits.where(SCOPES[self.truth](fits))

    def answered(self, fits: Fits) -> Fits:
        """The rows that hold all that this metric needs."""
        known = [~pd.isna(fits[column]) for column in self.needs]
        return fits.where(np.logical_and.reduce([fits["ok"], *known]))

    def evaluate(self, fits: Fits) -> tuple[Fits, NDArray[Any] | Score | None]:
        """The rows that count, and a value for each or else a score for all."""
        used = self.in_scope(fits)
        used = used if self.keep_failed else self.answered(used)
        if not used:
            return used, Score(np.nan, n_used=0)
        answer = self.function(used)
        if answer is None or isinstance(answer, Score):
            return used, answer
        values = np.asarray(answer)
        if values.ndim == 0:
            return used, Score(float(values))
        if values.shape != (len(used),):
            raise ValueError(f"it must return one value for each of {len(used)} rows, or a Score")
        finite = np.isfinite(values)
        return used.where(finite), values[finite]

    def score(self, fits: Fits) -> Score | None:
        """The metric of one method in one setting."""
        used, answer = self.evaluate(fits)
        if isinstance(answer, np.ndarray):
            return used.mean(answer) if used else Score(np.nan, n_used=0)
        if answer is not None and answer.n_used is None:
            return replace(answer, n_used=len(used.replicates))
        return answer

    def by_replicate(self, fits: Fits) -> pd.Series:
        """For a metric that is a mean, each replicate's part in it: what paired tests compare."""
        used, answer = self.evaluate(fits)
        if not isinstance(answer, np.ndarray) or not used:
            return pd.Series(dtype=float)
        return pd.Series(used.by_replicate(answer), used.replicates)


def metric(
    name: str,
    *,
    needs: Sequence[str] = (),
    truth: Scope = "all",
    keep_failed: bool = False,
    applies: Callable[[Fits], bool] = lambda fits: True,
) -> Callable[[Function], Metric]:
    """Make a function a metric.

    The function is given the `Fits` of one method in one setting. It returns an array with a
    value for each row, whose finite entries are averaged and given a Monte Carlo SE; or a number
    or a `Score` of its own making; or None where it has nothing to say.

    Parameters
    ----------
    name
        What the summary calls it.
    needs
        Columns of the results. Rows that lack one are left out, as are methods that never give it.
    truth
        The rows to score: ``"all"``, those whose true effect is ``"known"``, is 0 (``"null"``)
        or is not 0 (``"causal"``).
    keep_failed
        Whether the function also gets the rows of fits that gave no answer, which hold NaN.
    applies
        Whether the metric makes sense for a method in a setting.
    """
    if not isinstance(name, str) or not name:
        raise InputError('simkit.metric needs a name: write @simkit.metric("my-metric")')
    if truth not in SCOPES:
        raise InputError(f"metric {name}: {unknown('truth', truth, SCOPES)}")
    columns = (needs,) if isinstance(needs, str) else tuple(needs)
    return lambda function: Metric(name, function, columns, truth, keep_failed, applies)


def is_metric(candidate: object) -> bool:
    return isinstance(candidate, Metric)


@cache
def builtin_metrics() -> dict[str, Metric]:
    """The metrics that ship with simkit, by name."""
    return discover("simkit.scoring", is_metric)
