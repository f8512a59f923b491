"""`simkit fit`: methods on a user's own data."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from simkit.inputs.data import read_data
from simkit.methods.contract import Method
from simkit.methods.options import options_for_each
from simkit.plugins.catalog import Catalog
from simkit.results.store import rows_of
from simkit.results.table import arranged
from simkit.runner import fitting
from simkit.runner.clock import Clock
from simkit.support.errors import InputError, Skip
from simkit.support.models import checked_call
from simkit.tasks.arguments import Files, Methods, Source, Values
from simkit.views import Truth, View

DROPPED_IF_EMPTY = ["truth", "n_instruments"]


@checked_call
def fit(
    data: str | Path | pd.DataFrame,
    methods: Methods,
    *,
    background: Source | None = None,
    p_threshold: float | None = None,
    seed: int = 1,
    options: Values | None = None,
    plugins: Files | None = None,
) -> pd.DataFrame:
    """Fit methods to harmonised effects, to people or to a locus.

    Parameters
    ----------
    data
        A table, its file, or a locus folder; ``docs/fit.md`` lists their columns.
    methods
        Names or decorated functions.
    background
        MR-APSS's matrices, as ``{"C": ..., "Omega": ...}`` or a JSON file of that.
    p_threshold
        Keeps the instruments whose exposure p-value is at most this.
    seed
        Seeds the methods that draw.
    options
        Keyword arguments; each goes to those of the methods that take it.
    plugins
        Files that define methods.

    Returns
    -------
    DataFrame
        A row for each method (and gene), with the columns of a run's results that apply. Genes
        keep their order, and have a `rank`: 1 for a method's highest score.

    Raises
    ------
    InputError
        On bad input. A method that fails or declines says so in its row.
    """
    chosen = list(dict.fromkeys(Catalog.load(plugins or ()).methods(methods)))
    if not chosen:
        raise InputError("methods: name at least one, such as ivw")
    own = options_for_each(chosen, options or {})
    source = data if isinstance(data, pd.DataFrame) else Path(data).expanduser()
    held = read_data(source, background=background, p_threshold=p_threshold)
    return as_table(
        [fitted(method, held.view, its, seed) for method, its in zip(chosen, own, strict=True)]
    )


def fitted(
    method: Method,
    view_of: Callable[[type[View]], View],
    options: Mapping[str, Any],
    seed: int,
    truth: Truth | None = None,
) -> dict[str, Any]:
    """The columns of one fit, done in this process."""
    try:
        view = view_of(method.view)
    except Skip as reason:
        return {"method": method.name} | fitting.skipped(reason)
    clock = Clock()
    with fitting.generators_kept(), clock.running():
        outcome = fitting.fit(method, view, options, seed, truth)
    return {"method": method.name} | view.answer_labels | outcome | {"seconds": clock.seconds}


def as_table(fits: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """The fits, with the columns of a run's results that apply."""
    rows = arranged(rows_of(fits))
    if "gene" in rows and "score" in rows and "rank" not in rows:
        rank = rows.groupby("method")["score"].rank(method="min", ascending=False)
        rows.insert(rows.columns.tolist().index("gene") + 1, "rank", rank.astype("Int64"))
    return rows.drop(columns=[name for name in DROPPED_IF_EMPTY if rows[name].isna().all()])
