"""CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_object_dtype
from pyarrow import csv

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
    """Write through Arrow, which is some ten times faster than pandas."""
    table = as_text(table)
    mixed = {name: "string" for name, kind in table.dtypes.items() if is_object_dtype(kind)}
    cells = pa.Table.from_pandas(table.astype(mixed), preserve_index=False)
    with whole_file(path) as draft, draft.open("wb") as file:
        table.head(0).to_csv(file, index=False, lineterminator="\n")
        csv.write_csv(cells, file, csv.WriteOptions(include_header=False))
