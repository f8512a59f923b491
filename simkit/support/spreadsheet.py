"""CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from simkit.support.files import whole_file

# A spreadsheet runs a cell that starts like a formula, unless it is a plain number.
FORMULA = re.compile(r"[=@\t\r]|[+-](?![0-9.]+([eE][+-]?[0-9]+)?$)")


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each text that a spreadsheet would run."""

    def guarded(cells: Iterable[object]) -> dict[str, str]:
        return {cell: f"'{cell}" for cell in cells if isinstance(cell, str) and FORMULA.match(cell)}

    texts = table.select_dtypes(exclude=["number", "bool"])
    changes = {name: guarded(column.unique()) for name, column in texts.items()}
    changed = {name: table[name].astype(object).replace(c) for name, c in changes.items() if c}
    return table.assign(**changed).rename(columns=guarded(table.columns))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with whole_file(path) as draft:
        as_text(table).to_csv(draft, index=False)
