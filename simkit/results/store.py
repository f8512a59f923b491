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

from simkit.support.errors import RunError
from simkit.support.files import whole_file

Fit = Mapping[str, Any]
"""The columns of one fit, with its `key` and `replicate`. Arrays give a row to each entry."""
Wanted = Mapping[str, int]
"""How many replicates are wanted of each key."""

# One method's extra may be text where another's is a number. Each kind is stored in a column of
# its own, KIND:NAME, so that a table's types do not depend on which fits shared a file.
KINDS = {"flag": pa.bool_(), "whole": pa.int64(), "number": pa.float64(), "text": pa.string()}
ARRAY = "[]"
TYPES = KINDS | {kind + ARRAY: pa.list_(each) for kind, each in KINDS.items()}
INDEX = {"text:key": "key", "whole:replicate": "replicate"}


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

    def rows(self, listed: pd.DataFrame) -> pd.DataFrame:
        """The rows of the fits that are listed by `key` and `replicate`, in that order.

        The list's other columns are repeated on each fit's rows.
        """
        table = self._newest((listed.groupby("key")["replicate"].max() + 1).to_dict())
        stored = pd.MultiIndex.from_frame(_columns(table, ["key", "replicate"]))
        places = stored.get_indexer(pd.MultiIndex.from_frame(listed[["key", "replicate"]]))
        if lost := np.sum(places < 0):
            raise RunError(f"{lost:,} fits have gone from {self.folder}. Run the command again")
        return spread(table.drop_columns(list(INDEX)).take(places), listed.drop(columns="key"))

    def finished(self, wanted: Wanted, timeout_s: float) -> dict[str, set[int]]:
        """The replicates stored for each key. One that timed out counts unless time was added."""
        rows = _columns(self._newest(wanted), ["key", "replicate", "status", "seconds"])
        retry = (rows["status"] == "timeout") & (rows["seconds"] < timeout_s)
        done = rows[~retry]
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


def rows_of(fits: Sequence[Fit]) -> pd.DataFrame:
    """The fits as a table, with a row for each entry of their arrays."""
    return spread(_by_kind(fits))


def spread(fits: pa.Table, described: pd.DataFrame | None = None) -> pd.DataFrame:
    """Stored fits as rows, each after its line of `described`.

    A locus has a hundred rows to a fit, so this comes last, and takes one column at a time.
    """
    sizes = np.ones(len(fits), int)
    parts: dict[str, dict[str, pa.ChunkedArray]] = {}
    for stored, column in zip(fits.column_names, fits.columns, strict=True):
        if column.null_count < len(column):
            kind, _, name = stored.partition(":")
            parts.setdefault(name, {})[kind] = column
            if kind.endswith(ARRAY):
                sizes = np.maximum(sizes, pc.list_value_length(column).fill_null(0))
    fit = np.repeat(np.arange(len(fits)), sizes)
    entry = np.arange(len(fit)) - (np.cumsum(sizes) - sizes)[fit]

    def cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pa.types.is_list(column.type):
            return column.take(fit)
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        places = (np.cumsum(lengths) - lengths)[fit] + entry
        return pc.list_flatten(column).take(pa.array(places, mask=entry >= lengths[fit]))

    columns = {}
    for name, column in () if described is None else described.items():
        columns[name] = column.array.take(fit)
    for name, kinds in parts.items():
        widest = KINDS[max((kind.removesuffix(ARRAY) for kind in kinds), key=list(KINDS).index)]
        merged = pc.coalesce(*(cells(each).cast(widest, safe=False) for each in kinds.values()))
        columns[f"{name}_realised" if name in columns else name] = merged.to_pandas()
    return pd.DataFrame(columns, copy=False)


def _columns(fits: pa.Table, names: list[str]) -> pd.DataFrame:
    chosen = [stored for stored in fits.column_names if stored.partition(":")[2] in names]
    return spread(fits.select(chosen)).reindex(columns=names)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _by_kind(fits: Sequence[Fit]) -> pa.Table:
    """A row for each fit, with its arrays as lists."""
    columns: dict[tuple[str, str], list[Any]] = {}
    for place, fit in enumerate(fits):
        for name, value in fit.items():
            if value is not None:
                kind, cell = _cell(value)
                if (kind, name) not in columns:
                    columns[kind, name] = [None] * len(fits)
                columns[kind, name][place] = cell
    return pa.table({f"{k}:{name}": pa.array(v, TYPES[k]) for (k, name), v in columns.items()})


def _cell(value: Any) -> tuple[str, Any]:
    plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    kind, cells = _typed(plain if isinstance(plain, list) else [plain])
    return (kind + ARRAY, cells) if isinstance(plain, list) else (kind, cells[0])


def _typed(cells: list[Any]) -> tuple[str, list[Any]]:
    if isinstance(cells[0], float):
        return "number", cells
    if isinstance(cells[0], bool):
        return "flag", cells
    if isinstance(cells[0], int):
        return ("whole", cells) if max(cells) < 2**63 else ("number", list(map(float, cells)))
    # A message may quote a file's name that is not valid Unicode.
    return "text", [str(cell).encode(errors="replace").decode() for cell in cells]
