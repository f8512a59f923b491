"""Finished fits, kept as they come in Parquet files that are written once and never changed."""

import hashlib
import time
from collections.abc import Mapping, Sequence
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
Wanted = Mapping[str, int]
"""How many replicates are wanted of each key."""

# One method's extra may be text where another's is a number. Each kind is stored in a column of
# its own, KIND:NAME, so that a table's types do not depend on which fits shared a file.
KINDS = {"flag": pa.bool_(), "whole": pa.int64(), "number": pa.float64(), "text": pa.string()}
INDEX = {"text:key": "key", "whole:replicate": "replicate", "whole:row": "row"}


class FitStore:
    """Any number of processes may add to one store at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "fits"
        self._read: dict[Path, pa.Table] = {}

    def add(self, fits: Sequence[Fit]) -> None:
        if not fits:
            return
        sink = pa.BufferOutputStream()
        pq.write_table(_by_kind(fits), sink, compression="zstd")
        content = sink.getvalue().to_pybytes()
        # Names sort by time, so that a fit that was done again replaces the first.
        name = f"{time.time_ns():020}-{_checksum(content)}.parquet"
        with whole_file(self.folder / name) as draft:
            draft.write_bytes(content)

    def rows(self, wanted: Wanted) -> pd.DataFrame:
        """The newest rows of each wanted fit that is stored."""
        return _by_name(self._newest(wanted)).to_pandas()

    def finished(self, wanted: Wanted, timeout_s: float) -> dict[str, set[int]]:
        """The replicates stored for each key. One that timed out counts unless time was added."""
        columns = ["key", "replicate", "row", "status", "seconds"]
        table = self._newest(wanted)
        table = table.select([c for c in table.column_names if c.partition(":")[2] in columns])
        rows = _by_name(table).to_pandas().reindex(columns=columns)
        retry = (rows["status"] == "timeout") & (rows["seconds"] < timeout_s)
        done = rows[(rows["row"] == 0) & ~retry]
        return {str(key): set(group.tolist()) for key, group in done.groupby("key")["replicate"]}

    def file_names(self) -> list[str]:
        return [path.name for path in self._tables()]

    def _newest(self, wanted: Wanted) -> pa.Table:
        if not (tables := self._tables()):
            return pa.table({})
        table = pa.concat_tables(tables.values(), promote_options="default")
        index = table.select(list(INDEX)).to_pandas().rename(columns=INDEX)
        index["key"] = pd.Index(list(wanted)).get_indexer(index["key"])
        asked = index["replicate"] < np.array([*wanted.values(), 0])[index["key"]]
        kept = (asked & ~index.duplicated(keep="last")).to_numpy()
        return table if kept.all() else table.filter(kept)

    def _tables(self) -> dict[Path, pa.Table]:
        paths = sorted(self.folder.glob("[0-9]*.parquet"))
        for path in set(paths) - set(self._read):
            # A damaged file is no result: its fits are missing, and so are done again.
            with suppress(OSError):
                if path.stem.endswith(_checksum(content := path.read_bytes())):
                    file = pq.ParquetFile(pa.BufferReader(content))
                    self._read[path] = file.read(use_threads=False)
        return {path: self._read[path] for path in paths if path in self._read}


def rows_of(fits: Sequence[Fit]) -> pa.Table:
    """The fits as a table, in which `row` counts the rows of each."""
    return _by_name(_by_kind(fits))


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _by_kind(fits: Sequence[Fit]) -> pa.Table:
    sizes = [
        max((len(v) for v in fit.values() if isinstance(v, np.ndarray)), default=1) for fit in fits
    ]
    columns: dict[tuple[str, str], list[Any]] = {}
    start, total = 0, sum(sizes)
    for fit, size in zip(fits, sizes, strict=True):
        for name, value in {**fit, "row": np.arange(size)}.items():
            if value is not None:
                kind, cells = _cells(value, size)
                if (kind, name) not in columns:
                    columns[kind, name] = [None] * total
                columns[kind, name][start : start + size] = cells
        start += size
    return pa.table({f"{k}:{name}": pa.array(v, KINDS[k]) for (k, name), v in columns.items()})


def _cells(value: Any, size: int) -> tuple[str, list[Any]]:
    plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    cells = plain if isinstance(plain, list) else [plain] * size
    if isinstance(cells[0], float):
        return "number", cells
    if isinstance(cells[0], bool):
        return "flag", cells
    if isinstance(cells[0], int):
        return ("whole", cells) if max(cells) < 2**63 else ("number", list(map(float, cells)))
    # A message may quote a file's name that is not valid Unicode.
    return "text", [str(cell).encode(errors="replace").decode() for cell in cells]


def _by_name(table: pa.Table) -> pa.Table:
    """One column for each name that has values, of the widest kind among them."""
    parts: dict[str, dict[str, pa.ChunkedArray]] = {}
    for stored, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count < len(column):
            kind, _, name = stored.partition(":")
            parts.setdefault(name, {})[kind] = column
    merged = {}
    for name, kinds in parts.items():
        widest = KINDS[max(kinds, key=list(KINDS).index)]
        merged[name] = pc.coalesce(*(each.cast(widest, safe=False) for each in kinds.values()))
    return pa.table(merged)
