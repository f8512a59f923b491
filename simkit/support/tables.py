"""The one reader of users' text tables.

Tabs, commas, semicolons or runs of blanks may part the fields. Letter case, blank rows, a title
above the header, a byte-order mark, Windows line ends and gzip make no difference.
"""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from isal import igzip
from isal.igzip_lib import IsalError
from numpy.typing import ArrayLike

from simkit.support.errors import InputError

SEPARATORS = "\t,; "
MISSING = ["", ".", "NA", "na", "N/A", "n/a", "#N/A", "#NA", "NaN", "nan", "NULL", "null"]
GZIP = b"\x1f\x8b"
HEADER_WITHIN = 200
"""Lines, not counting those that start with ``##``, as a VCF's preamble does."""
BLOCK = 8_000_000
"""Characters that are parsed at a time."""
NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)$"
DECIMAL_COMMA = r"(?i)^[+-]?(0?,\d+|\d{4,},\d+|\d+,(\d\d?|\d{4,})|\d+,\d+e[+-]?\d+)(e[+-]?\d+)?$"
"""A number whose comma cannot be one that groups thousands."""
COMMENT = re.compile(r"\n#(?!N/?A\b|[A-Z/0]+[!?]).*")
"""A line that starts with ``#``, unless that begins a spreadsheet's #N/A or #DIV/0!."""

Sieve = tuple[str, Callable[[Any], ArrayLike]]
"""A text column's name, and a function that flags the rows to keep from its Arrow array."""


def key(name: object) -> str:
    """What identifies a column: its name without case, padding or a leading ``#``."""
    return str(name).strip().removeprefix("#").strip().lower()


@dataclass(frozen=True, eq=False)
class Table(ABC):
    """Named columns, from `open_table`. Wherever one is asked for, letter case is ignored."""

    source: str
    columns: tuple[str, ...]
    """The names as they were typed."""

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, name in enumerate(self.columns):
            places.setdefault(key(name), []).append(place)
        return places

    def __contains__(self, name: str) -> bool:
        return key(name) in self._places

    def place(self, name: str) -> int:
        """Where a column is; one that is absent or repeated is refused."""
        places = self._places.get(key(name), [])
        if not places:
            found = ", ".join(filter(None, self.columns))
            raise InputError(f"{self.source}: add a column {name!r}; it has {found:.400}")
        if len(places) > 1:
            raise InputError(f"{self.source}: {len(places)} columns are named {name!r}; keep one")
        return places[0]

    def read(self, *, numbers: Sequence[str] = (), text: Sequence[str] = ()) -> pd.DataFrame:
        """These columns, under the names asked for, indexed by each row's line in the file.

        Numbers are float64, exactly as written, and missing values are NaN. Rows that hold
        nothing in these columns are left out.
        """
        return pd.concat(self.chunks(numbers=numbers, text=text))

    def chunks(
        self, *, numbers: Sequence[str] = (), text: Sequence[str] = (), sieve: Sieve | None = None
    ) -> Iterator[pd.DataFrame]:
        """What `read` gives, a part at a time, and only the rows that pass a `sieve`."""
        for fields, lines in self._blocks([*numbers, *text]):
            if sieve:
                passed = np.flatnonzero(sieve[1](fields[sieve[0]]))
                fields, lines = {name: fields[name].take(passed) for name in fields}, lines[passed]
            columns = self.parse_numbers({name: fields[name] for name in numbers}, lines)
            columns |= {name: _trimmed(fields[name]) for name in text}
            frame = pa.table(columns).to_pandas(use_threads=False).set_axis(lines)
            whole = any(not column.null_count for column in columns.values())
            yield frame if whole else frame.dropna(how="all")

    @abstractmethod
    def _blocks(self, names: Sequence[str]) -> Iterator[tuple[dict[str, Any], pd.Index]]:
        """Runs of rows: these columns as Arrow arrays, and the rows' index."""

    def require(self, values: pd.Series, valid: ArrayLike, rule: str) -> None:
        """Refuse the first of a column's `values` that is not `valid`; `rule` starts "must"."""
        bad = values[~np.asarray(valid, bool)]
        if len(bad):
            got = "nothing" if pd.isna(bad.iloc[0]) else f"{bad.iloc[:1].tolist()[0]!r:.60}"
            more = f" ({len(bad) - 1:,} more rows are like it)" if len(bad) > 1 else ""
            where = f"{self.source}, {self.row(bad.index[0])}, column {values.name!r}"
            raise InputError(f"{where}: {rule}; got {got}{more}")

    def row(self, index: Any) -> str:
        """How a message names the row with this index."""
        return f"row {index}"

    def parse_numbers(self, fields: Mapping[str, Any], lines: pd.Index) -> dict[str, Any]:
        """Arrow columns of text, as numbers."""
        try:
            return {name: pc.cast(column, pa.float64()) for name, column in fields.items()}
        except pa.ArrowInvalid:
            fields = {name: _trimmed(pc.cast(each, pa.string())) for name, each in fields.items()}
        commas = any(_matches(column, DECIMAL_COMMA, False).any() for column in fields.values())
        parsed = {}
        for name, column in fields.items():
            typed = pd.Series(column.to_pandas().array, lines, name=name)
            if commas:
                rule = "must have no point, as other numbers here have decimal commas"
                self.require(typed, ~_matches(column, r"\d\.\d", False), rule)
                column = pc.replace_substring(column, ",", ".")
            rule = "must be written without commas, which may mark thousands or decimals"
            self.require(typed, ~_matches(column, r"^[-+\d.]+,[\d,.]+$", False), rule)
            column = pc.replace_substring(column, "−", "-")
            self.require(typed, _matches(column, NUMBER, True), "must be a number, or NA")
            parsed[name] = pc.cast(column, pa.float64())
        return parsed


@dataclass(frozen=True, eq=False)
class TextTable(Table):
    """A table in a file."""

    separator: str
    header_line: int
    preamble: tuple[str, ...]
    """The lines above the header."""

    def row(self, index: Any) -> str:
        return f"line {index}"

    def _blocks(self, names: Sequence[str]) -> Iterator[tuple[dict[str, Any], pd.Index]]:
        places = {name: str(self.place(name)) for name in names}
        with _opened(Path(self.source)) as file:
            done = sum(1 for _ in islice(file, self.header_line))
            # A table without rows still gives its columns.
            block = file.read(BLOCK) + file.readline() or "\n"
            while block:
                parsed, lines, done = self._parse(block, set(places.values()), done)
                yield {name: parsed[place] for name, place in places.items()}, lines
                block = file.read(BLOCK) + file.readline()

    def _parse(self, block: str, wanted: set[str], done: int) -> tuple[pa.Table, pd.Index, int]:
        if "#" in block:
            block = COMMENT.sub("\n", f"\n{block}")[1:] or "\n"
        if self.separator == " ":
            block = _single_blanks(block)
        blank, ragged = [], []

        def misfit(row: Any) -> str:
            if row.text.strip(SEPARATORS):
                ragged.append(row)
                return "error"
            blank.append(row.number - 1)
            return "skip"

        data = block.encode()
        names = [str(place) for place in range(len(self.columns))]
        try:
            parsed = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=len(data) + 1
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, ignore_empty_lines=False, invalid_row_handler=misfit
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=sorted(wanted),
                    column_types=dict.fromkeys(wanted, pa.string()),
                    null_values=MISSING,
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            if not ragged:
                raise
            row = ragged[0]
            comma = ", a decimal comma" if self.separator == "," else ""
            raise InputError(
                f"{self.source}, line {done + row.number}: has {row.actual_columns} fields where "
                f"the header has {row.expected_columns}. Look for a missing value (write NA)"
                f"{comma}, a note among the rows, or a file that was cut short: {row.text!r:.120}"
            ) from None
        end = done + parsed.num_rows + len(blank)
        return parsed, pd.Index(np.delete(np.arange(done + 1, end + 1), blank)), end


@dataclass(frozen=True, eq=False)
class FrameTable(Table):
    """A DataFrame, whose rows are named by their position, from 1."""

    frame: pd.DataFrame

    def _blocks(self, names: Sequence[str]) -> Iterator[tuple[dict[str, Any], pd.Index]]:
        def arrow(column: pd.Series) -> Any:
            return pa.array(column if column.dtype.kind in "fiu" else column.astype("string"))

        fields = {name: arrow(self.frame.iloc[:, self.place(name)]) for name in names}
        yield fields, pd.RangeIndex(1, len(self.frame) + 1)


def open_table(source: Path | str | pd.DataFrame, marks: Collection[str]) -> Table:
    """Find a table's header: the line that holds most of the column names in `marks`.

    Nothing below the header is parsed until `Table.read` or `Table.chunks` asks for it.
    """
    if isinstance(source, pd.DataFrame):
        return FrameTable("the DataFrame", tuple(map(str, source.columns)), source)
    lines, counted = [], 0
    with _opened(Path(source)) as file:
        while counted < HEADER_WITHIN and (line := file.readline(BLOCK)):
            lines.append(line.rstrip("\n"))
            counted += not line.startswith("##")
    if any("\0" in line for line in lines):
        raise InputError(
            f"{source}: is not UTF-8 text. Unpack any archive but gzip; save a workbook or "
            "UTF-16 text as CSV in UTF-8"
        )
    wanted = {key(mark) for mark in marks}
    filled = [at for at, line in enumerate(lines) if line.strip(SEPARATORS) and line[:2] != "##"]
    best, found = (0, False), None
    for at, below in zip(filled, filled[1:] + filled[-1:], strict=True):
        lower = lines[at].lower()
        for separator in SEPARATORS if any(mark in lower for mark in wanted) else "":
            names, first_row = _split(lines[at], separator), _split(lines[below], separator)
            rank = len(wanted & set(map(key, names))), len(names) == len(first_row)
            if rank[0] and rank > best:
                best, found = rank, (at, separator)
    if found is None:
        start = f"it starts {lines[filled[0]]!r:.200}" if filled else "it is empty"
        expected = ", ".join(islice(marks, 8))
        raise InputError(f"{source}: needs a header with columns such as {expected}; {start}")
    at, separator = found
    names, *rows = (_split(lines[row], separator) for row in [r for r in filled if r >= at][:10])
    return TextTable(str(source), _aligned(names, rows), separator, at + 1, tuple(lines[:at]))


def _aligned(names: list[str], rows: list[list[str]]) -> tuple[str, ...]:
    """The header, with a nameless column for R's row names or for a separator that ends rows."""
    surplus = {len(row) - len(names) for row in rows}
    if surplus == {1} and not any(row[-1] for row in rows):
        return (*names, "")
    if surplus == {1} and len({row[0] for row in rows if row[0].isdigit()}) == len(rows):
        return ("", *names)
    return tuple(names[:-1] if surplus == {-1} and not names[-1] else names)


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("rb") as raw:
            stream = igzip.open(raw) if raw.peek(2).startswith(GZIP) else raw
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
    except (OSError, EOFError, IsalError) as error:  # type: ignore[misc]
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"{path}: cannot be read: {reason}") from None


def _split(line: str, separator: str) -> list[str]:
    line = _single_blanks(line) if separator == " " else line
    try:
        return [field.strip() for field in next(csv.reader([line], delimiter=separator))]
    except csv.Error:  # A wide table is one overlong field under the wrong separator.
        return []


def _single_blanks(text: str) -> str:
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")


def _trimmed(column: Any) -> Any:
    column = pc.utf8_trim_whitespace(pc.cast(column, pa.string()))
    missing = pc.is_in(column, pa.array(MISSING))
    return pc.if_else(missing, None, column) if pc.any(missing).as_py() else column


def _matches(column: Any, pattern: str, missing: bool) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(column, pattern).fill_null(missing))
