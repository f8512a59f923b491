"""A replicate's instruments and background, kept so that a new method needs no new simulation."""

import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from simkit.support.arrays import Floats, Names
from simkit.support.errors import Skip
from simkit.support.files import whole_file
from simkit.support.selection import Selection
from simkit.views import Background, Instruments, Truth

ZIP = zipfile.ZIP_DEFLATED
SCALARS = ("p_threshold", "adjusted_threshold", "median_p_before", "selected_independently")


class Kept:
    """One zip file: a JSON record, and a NumPy table (never pickled) for each selection."""

    def __init__(self, store: Path, key: str, replicate: int) -> None:
        self.path = store / "instruments" / key / f"{replicate}.zip"
        self.record: dict[str, Any] = {"selections": {}}
        self.tables: dict[str, np.ndarray] = {}
        self.changed = False
        # A file that is absent or damaged holds nothing, and its replicate is made again.
        with suppress(Exception), zipfile.ZipFile(self.path) as file:
            record = json.loads(file.read("record.json"))
            self.tables = {n: np.load(file.open(f"{n}.npy")) for n in record["selections"]}
            self.record = record

    @property
    def facts(self) -> dict[str, Any] | None:
        return self.record.get("facts")

    @property
    def truth(self) -> Truth:
        return Truth(self.record["truth"], _background(self.record["true_background"]))

    def instruments(
        self,
        selection: Selection,
        make: Callable[[], Instruments],
        find_ld: Callable[[Names], Floats],
    ) -> Instruments:
        """The kept instruments, which `make` gives the first time."""
        name = "p{p_threshold}_r2{r2}_kb{window_kb}".format(**selection.model_dump())
        if name not in self.tables:
            fresh = make()
            self.tables[name] = _as_table(fresh.columns)
            self.record["selections"][name] = {key: getattr(fresh, key) for key in SCALARS}
            self.changed = True
            # A few milliseconds now spare a later method the traits and both GWAS.
            try:
                self.record["background"] = _matrices(fresh.background)
            except (Skip, np.linalg.LinAlgError) as reason:
                self.record["background"] = str(reason)

        def find_background() -> Background:
            if isinstance(held := self.record["background"], str):
                raise Skip(held)
            return Background(**held)

        table = self.tables[name]
        columns: dict[str, Any] = {column: table[column] for column in table.dtype.names or ()}
        return Instruments(
            **columns,
            **self.record["selections"][name],
            find_background=find_background,
            find_ld=find_ld,
        )

    def save(self, facts: dict[str, Any], truth: Truth) -> None:
        if not self.changed:
            return
        known = {"truth": truth.effect, "true_background": _matrices(truth.background)}
        record = json.dumps(self.record | known | {"facts": facts}, default=np.generic.item)
        with (
            whole_file(self.path) as draft,
            zipfile.ZipFile(draft, "w", ZIP, compresslevel=1) as file,
        ):
            file.writestr("record.json", record)
            for name, table in self.tables.items():
                with file.open(f"{name}.npy", "w") as member:
                    np.save(member, table, allow_pickle=False)


def _as_table(columns: dict[str, Any]) -> np.ndarray:
    """One structured array, with names as text: objects would have to be pickled."""
    arrays = [each.astype(str) if each.dtype == object else each for each in columns.values()]
    kinds = [(name, each.dtype) for name, each in zip(columns, arrays, strict=True)]
    return np.asarray(np.rec.fromarrays(arrays, dtype=kinds))


def _matrices(background: Background | None) -> dict[str, Any] | None:
    return {"C": background.C.tolist(), "Omega": background.Omega.tolist()} if background else None


def _background(matrices: dict[str, Any] | None) -> Background | None:
    return Background(**matrices) if matrices else None
