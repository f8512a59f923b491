"""What a metric is given, and what it returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simkit.results.manifest import Manifest, MethodRecord

Z95 = 1.959963984540054


@dataclass(frozen=True)
class Score:
    """A metric's value, its Monte Carlo standard error, and the replicates behind them."""

    value: float
    mcse: float = np.nan
    n_used: int | None = None
    """By default, all the replicates that the metric was given."""
    n_failed: int | None = None
    """By default, all in its scope that have no answer."""


class Columns(dict[str, NDArray[Any]]):
    """A table's columns as arrays, each converted when it is first asked for."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    def __missing__(self, name: str) -> NDArray[Any]:
        column = self.table[name]
        numeric = pd.api.types.is_numeric_dtype(column) or column.isna().all()
        self[name] = column.to_numpy(float, na_value=np.nan) if numeric else column.to_numpy()
        return self[name]


@dataclass(frozen=True, eq=False)
class Fits:
    """The result rows of one method in one setting.

    Each column of the results is an array, as ``fits.estimate`` or ``fits["n_valid"]``.
    """

    setting: str
    method: MethodRecord
    alpha: float
    rows: NDArray[np.intp] = field(repr=False)
    """Positions in the table of results."""
    columns: Columns = field(repr=False)
    null: "Fits | None" = field(default=None, repr=False)
    """The same method's rows in the matching setting without an effect, if there is one."""

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name][self.rows]

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name == "columns" or name not in self.columns.table:
            raise AttributeError(f"the results have no column {name!r}")
        return self[name]

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, keep: NDArray[np.bool_]) -> "Fits":
        """The rows for which `keep` is true."""
        return self if keep.all() else replace(self, rows=self.rows[keep])

    @cached_property
    def replicates(self) -> NDArray[np.intp]:
        """The distinct replicates, in order."""
        return np.unique(self["replicate"]).astype(np.intp)

    @cached_property
    def unit(self) -> NDArray[np.intp]:
        """Each row's position in `replicates`."""
        return np.searchsorted(self.replicates, self["replicate"])

    def by_replicate(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """The mean of a value for each row within each of `replicates`."""
        return np.bincount(self.unit, values) / np.bincount(self.unit)

    def mean(self, values: NDArray[Any]) -> Score:
        """The mean of a value for each row, or the share that are true.

        Rows of one replicate (its genes) are not independent, so they are averaged first.
        """
        means = self.by_replicate(values)
        n = len(means)
        # With no degree of freedom taken off, a share has the binomial SE.
        spread = means.std(ddof=int(values.dtype != bool)) if n > 1 else np.nan
        return Score(means.mean(), spread / np.sqrt(n), n)

    def median(self, values: NDArray[Any]) -> Score:
        """The median, with an SE from the width of Woodruff's (1952) interval."""
        middle = np.median(values)
        share_se = self.mean(values <= middle).mcse
        if np.isnan(share_se):
            return Score(middle)
        low, high = np.quantile(values, np.clip(0.5 + Z95 * share_se * np.array([-1, 1]), 0, 1))
        return Score(middle, (high - low) / (2 * Z95))


def all_fits(results: pd.DataFrame, manifest: Manifest) -> Iterator[Fits]:
    """The rows of each setting and method that has any, in the manifest's order."""
    columns = Columns(results)
    columns["ok"] = (results["status"] == "ok").to_numpy(bool)
    groups = results.groupby(["setting", "method"], sort=False, observed=True).indices

    def fits(setting: str | None, method: MethodRecord, null: Fits | None = None) -> Fits | None:
        rows = groups.get((setting, method.label))
        if setting is None or rows is None:
            return None
        return Fits(setting, method, manifest.alpha, rows, columns, null)

    for setting in manifest.settings:
        for method in manifest.methods:
            if found := fits(setting.name, method, fits(setting.null, method)):
                yield found
