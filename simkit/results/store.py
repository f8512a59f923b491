"""Finished fits, kept as they come in Parquet files that are written once and never changed."""

import time
import uuid
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from simkit.support.files import whole_file

Fit = Mapping[str, Any]
"""The columns of one fit, with its `key` and `replicate`. Arrays give a row to each entry."""


class FitStore:
    """Any number of processes may add to one store at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "fits"
        self._read: dict[Path, pa.Table] = {}

    def add(self, fits: Sequence[Fit]) -> None:
        if fits:
            # Names sort by time, so that a fit that was done again replaces the first.
            name = f"{time.time_ns():020}-{uuid.uuid4().hex[:8]}.parquet"
            with whole_file(self.folder / name) as draft:
                pq.write_table(rows_of(fits), draft, compression="zstd", write_page_checksum=True)

    def rows(self, keys: Collection[str], columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The newest rows of each stored fit with one of these keys."""
        tables = [
            table if columns is None else table.select(columns) for table in self._tables().values()
        ]
        if not tables:
            return pd.DataFrame(columns=["key", "replicate", "row", *(columns or [])[3:]])
        table = _stacked(tables)
        table = table.filter(pc.is_in(table["key"], pa.array(list(keys), pa.string())))
        used = [name for name in table.column_names if table[name].null_count < len(table)]
        rows = table.select(columns or used).to_pandas()
        return rows.drop_duplicates(["key", "replicate", "row"], keep="last")

    def finished(self, keys: Collection[str], timeout_s: float) -> dict[str, set[int]]:
        """The replicates stored for each key. One that timed out counts unless time was added."""
        rows = self.rows(keys, ["key", "replicate", "row", "status", "seconds"])
        retry = (rows["status"] == "timeout") & (rows["seconds"] < timeout_s)
        done = rows[(rows["row"] == 0) & ~retry]
        return {str(key): set(group.tolist()) for key, group in done.groupby("key")["replicate"]}

    def file_names(self) -> list[str]:
        return [path.name for path in self._tables()]

    def _tables(self) -> dict[Path, pa.Table]:
        paths = sorted(self.folder.glob("[0-9]*.parquet"))
        for path in set(paths) - set(self._read):
            # A damaged file is no result: its fits are missing, and so are done again.
            with (
                suppress(pa.ArrowException, OSError),
                pq.ParquetFile(path, page_checksum_verification=True) as file,
            ):
                self._read[path] = file.read(use_threads=False)
        return {path: self._read[path] for path in paths if path in self._read}


def rows_of(fits: Sequence[Fit]) -> pa.Table:
    """The fits as a table, in which `row` counts the rows of each."""
    sizes = [max((len(v) for v in fit.values() if np.ndim(v)), default=1) for fit in fits]
    columns = {"row": pa.array(np.concatenate([np.arange(size) for size in sizes]))}
    for name in dict.fromkeys(name for fit in fits for name in fit):
        values: list[Any] = []
        for fit, size in zip(fits, sizes, strict=True):
            value = fit.get(name)
            values += value.tolist() if isinstance(value, np.ndarray) else [value] * size
        try:
            columns[name] = pa.array(values)
        except (pa.ArrowException, OverflowError):
            columns[name] = pa.array([None if value is None else str(value) for value in values])
    return pa.table(columns)


def _stacked(tables: list[pa.Table]) -> pa.Table:
    """One table of all. A column that is text for one method and not for another becomes text."""
    types: dict[str, set[pa.DataType]] = {}
    for schema in {table.schema for table in tables}:
        for column in schema:
            types.setdefault(column.name, set()).add(column.type)
    common = {}
    for name, found in types.items():
        if len(found := found - {pa.null()}) > 1:
            common[name] = pa.string() if pa.string() in found else pa.float64()

    def unified(table: pa.Table) -> pa.Table:
        return table.cast(pa.schema((c.name, common.get(c.name, c.type)) for c in table.schema))

    return pa.concat_tables(map(unified, tables) if common else tables, promote_options="default")
