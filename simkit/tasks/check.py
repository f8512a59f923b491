"""`simkit check-method`: whether a method is fit to stand beside the others."""

from pathlib import Path

import pandas as pd

from simkit.methods.options import options_for_each
from simkit.plugins.catalog import Catalog
from simkit.runner.fitting import generators_kept
from simkit.support.errors import InputError
from simkit.support.models import checked_call
from simkit.tasks.arguments import Files, Named, Values
from simkit.tasks.conformance import Trial, verdicts


@checked_call
def check_method(
    method: Named | Path,
    *,
    options: Values | None = None,
    plugins: Files | None = None,
    nulls: int | None = None,
) -> pd.DataFrame:
    """Run the conformance checks, which ``docs/add-a-method.md`` describes.

    Parameters
    ----------
    method
        A decorated function, a method's name, or a plugin file, all of whose methods are checked.
    options
        Keyword arguments; each goes to those of the methods that take it.
    plugins
        Files that define the named method.
    nulls
        The null data sets behind the calibration. By default 200, or as few as 20 if they would
        take over 3 seconds.

    Returns
    -------
    DataFrame
        A row for each `method` and `check`. Its `verdict` is ``passed``, ``failed``, ``excepted``
        or ``not run``, and its `detail` says what was found and what to mend.

    Raises
    ------
    InputError
        If the method is unknown, or its file cannot be loaded.
    """
    if nulls is not None and nulls < 1:
        raise InputError(f"--nulls must be at least 1; got {nulls}")
    if isinstance(method, str | Path) and _is_file(method):
        catalog = Catalog.load([*(plugins or ()), method])
        names = catalog.defined_by("method", method)
        if not names:
            raise InputError(f'{method} defines no method: add @simkit.method("NAME")')
        chosen = catalog.methods(names)
    else:
        chosen = Catalog.load(plugins or ()).methods([method])
    own = options_for_each(chosen, options or {})
    trials = (Trial(each, its, nulls) for each, its in zip(chosen, own, strict=True))
    with generators_kept():
        return pd.DataFrame(row for trial in trials for row in verdicts(trial))


def _is_file(given: str | Path) -> bool:
    return isinstance(given, Path) or Path(given).suffix.lower() in (".py", ".r") or "/" in given
