"""`simkit fit`: methods on a user's own data."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pandas as pd

from simkit.inputs.data import Data, read_data
from simkit.methods.contract import Method, is_method
from simkit.methods.options import checked_options
from simkit.plugins.catalog import Catalog
from simkit.results.store import rows_of
from simkit.results.table import arranged
from simkit.runner import fitting
from simkit.runner.clock import Clock
from simkit.support.errors import InputError, Skip

DROPPED_IF_EMPTY = ["truth", "n_instruments"]


def fit(
    data: str | Path | pd.DataFrame,
    methods: Sequence[str | Method] | str | Method,
    *,
    background: str | Path | Mapping[str, Any] | None = None,
    p_threshold: float | None = None,
    seed: int = 1,
    options: Mapping[str, Any] | None = None,
    plugins: Sequence[str | Path] = (),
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
        A row for each method (and gene), with the columns of a run's results that apply.

    Raises
    ------
    InputError
        On bad input. A method that fails or declines says so in its row.
    """
    listed = methods.split(",") if isinstance(methods, str) else methods
    wanted = [listed] if isinstance(listed, Method) else list(listed)
    catalog = Catalog.load(plugins, [each for each in wanted if isinstance(each, Method)])
    chosen = [
        each if is_method(each) else catalog.find("method", str(each).strip()).value
        for each in wanted
    ]
    if not chosen:
        raise InputError("methods: name at least one, such as ivw")
    given = dict(options or {})
    unused = {key: given[key] for key in given if not any(key in m.options for m in chosen)}
    own = [
        checked_options(m, {k: given[k] for k in given if k in m.options} | unused) for m in chosen
    ]
    source = Path(data).expanduser() if isinstance(data, str) else data
    held = read_data(source, background=background, p_threshold=p_threshold)
    # Standard output is the table's alone, whatever a plugin prints.
    with redirect_stdout(sys.stderr):
        fits = [
            _fit(method, held, chosen, seed) for method, chosen in zip(chosen, own, strict=True)
        ]
    rows = arranged(rows_of(fits).to_pandas().drop(columns="row"))
    return rows.drop(columns=[name for name in DROPPED_IF_EMPTY if rows[name].isna().all()])


def _fit(method: Method, data: Data, options: Mapping[str, Any], seed: int) -> dict[str, Any]:
    try:
        view = data.view(method.view)
    except Skip as reason:
        return {"method": method.name} | fitting.skipped(reason)
    clock = Clock()
    with clock.running():
        outcome = fitting.fit(method, view, options, seed)
    return {"method": method.name} | view.answer_labels | outcome | {"seconds": clock.seconds}
