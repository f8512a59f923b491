"""`simkit simulate`: one replicate, as views and as standard files."""

import json
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import pandas as pd

from simkit.engines.contract import Cell, Replicate
from simkit.plugins.catalog import plugin_paths
from simkit.runner.batch import Task
from simkit.runner.study import Setting, Study
from simkit.scenario.overrides import Overrides
from simkit.support.errors import InputError, Skip, unknown
from simkit.support.files import file_digest
from simkit.support.models import checked_call
from simkit.tasks.arguments import Files, Named, Panel, Source, Values
from simkit.tasks.fit import as_table, fitted
from simkit.tasks.replay import Wanted, wanted_of
from simkit.views import GenomeWide, Individuals, Instruments, Locus, Truth
from simkit.views.view import Kind

RECORD = ".simkit-files.json"
"""Holds the digests of the files that were written, which alone may be replaced."""


@dataclass(eq=False)
class Simulated:
    """One replicate: its views, with one method's selection of instruments, and its truth.

    A view that the design does not give raises `Skip`.
    """

    setting: str
    replicate: int
    seed: int
    """What seeds the draws of its fits."""
    wanted: Wanted = field(repr=False)
    made: Replicate = field(repr=False)
    files: dict[str, Path] = field(default_factory=dict, repr=False)
    """What `write` wrote, by title."""
    fit_command: str | None = field(default=None, repr=False)
    """What gives the method's estimate from those files, if anything can."""

    def view(self, kind: type[Kind]) -> Kind:
        if kind not in self.wanted.study.engine.views:
            raise Skip(f"needs the view {kind.__name__}, which this design does not give")
        return cast(Kind, self.made.view(kind, self.wanted.selection))

    @property
    def instruments(self) -> Instruments:
        return self.view(Instruments)

    @cached_property
    def genome_wide(self) -> GenomeWide:
        return self.view(GenomeWide)

    @property
    def individuals(self) -> Individuals:
        return self.view(Individuals)

    @property
    def locus(self) -> Locus:
        return self.view(Locus)

    @property
    def truth(self) -> Truth:
        return self.made.truth

    def fit(self) -> pd.DataFrame:
        """The method's rows, fitted in this process. A failure's has a `traceback`."""
        if self.wanted.withheld:
            raise InputError(self.wanted.withheld)
        entry = self.wanted.study.entries[0]
        row = fitted(entry.method, self.view, entry.options, self.seed, self.truth)
        return as_table([row | {"method": entry.label, "truth": self.truth.effect}])

    def write(self, folder: str | Path) -> None:
        """Write the standard files. Only those that simkit wrote, and nobody edited, give way."""
        folder = Path(folder).expanduser()
        if blocking := [each for each in (folder, *folder.parents) if each.is_file()]:
            raise InputError(f"--out {folder}: {blocking[0]} is a file. Choose a folder")
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=folder) as name:
            draft = Path(name)
            written = self.made.export(draft, self.wanted.selection) | self._background(draft)
            _move_in(draft, folder)
        self.files = {
            title: folder / path.relative_to(draft) if path.is_relative_to(draft) else path
            for title, path in written.items()
        }
        self.fit_command = self._fit_command(folder)

    def _background(self, folder: Path) -> dict[str, Path]:
        """C and Omega, if a regression on the table's rows alone would give others."""
        with suppress(Skip):
            snps = self.genome_wide
            if snps.chi2_limits or snps.n_snps not in (None, len(snps)):
                matrices = {name: value.tolist() for name, value in vars(snps.background).items()}
                (folder / "background.json").write_text(json.dumps(matrices))
                return {"Background": folder / "background.json"}
        return {}

    def _fit_command(self, folder: Path) -> str | None:
        record = self.wanted.record
        tables = {"Locus": "", "Individuals": "people.tsv"}
        data = folder / tables.get(record.view, "harmonised.tsv")
        if record.oracle or data not in self.files.values():
            return None
        words = ["simkit", "fit", str(data), "--methods", record.name, "--seed", str(self.seed)]
        if record.view not in tables:
            words += ["--p-threshold", repr(self.wanted.selection.p_threshold)]
            if "Background" in self.files:
                words += ["--background", str(self.files["Background"])]
        for key, value in record.options.items():
            words += ["--option", f"{key}={json.dumps(value, default=str)}"]
        return shlex.join(words + ["--plugin", record.source] * Path(record.source).is_absolute())


@checked_call
def simulate(
    source: Source,
    *,
    setting: str | None = None,
    replicate: int = 0,
    method: Named | None = None,
    out: str | Path | None = None,
    plugins: Files | None = None,
    set: Values | None = None,
    genotypes: Panel | None = None,
) -> Simulated:
    """Make one replicate again, exactly as a run makes it.

    Parameters
    ----------
    source
        A scenario, as `run` takes it, or a run's folder. Of the plugins that a run names, only
        those given in `plugins` are executed.
    setting
        A setting's name; by default the first.
    replicate
        Its number, from 0.
    method
        Whose instruments the views hold: a label, a name or a decorated function. By default the
        scenario's first.
    out
        A folder for the standard files.
    plugins, set, genotypes
        As for `run`.

    Returns
    -------
    Simulated
        With the views `instruments`, `genome_wide`, `individuals` and `locus`, the `truth`, and
        `fit()`, which replays the method.

    Raises
    ------
    InputError
        On bad input, and if `out` holds a file of the user's that would be replaced.
    """
    methods = None if method is None else [method]
    overrides = Overrides(None, methods, set or {}, genotypes, plugin_paths(plugins or ()))
    wanted = wanted_of(source, overrides)
    study = wanted.study
    chosen = _setting(study, setting)
    if not 0 <= replicate < chosen.replicates:
        raise InputError(
            f"--replicate {replicate}: setting '{chosen.name}' has replicates 0 to "
            f"{chosen.replicates - 1}"
        )
    cell = Cell(chosen.design, replicate, study.scenario.seed)
    study.engine.prepare([chosen.design], [wanted.selection])
    (made,) = study.engine.simulate([cell])
    simulated = Simulated(chosen.name, replicate, Task(cell, chosen.key, {}).seed, wanted, made)
    if out is not None:
        simulated.write(out)
    return simulated


def _setting(study: Study, name: str | None) -> Setting:
    known = {setting.name: setting for setting in study.settings}
    if name is None or name in known:
        return known[name] if name else study.settings[0]
    alike = [each for each in known if each.replace(" ", "") == name.replace(" ", "")]
    if len(alike) != 1:
        raise InputError(f"--setting: {unknown('setting', name, map(shlex.quote, known))}")
    return known[alike[0]]


def _move_in(draft: Path, folder: Path) -> None:
    """Put the draft's files in place of those of an earlier replicate."""
    recorded: dict[str, list[str]] = {}
    with suppress(OSError, ValueError, TypeError):
        recorded = dict(json.loads((folder / RECORD).read_bytes()))
    new = {path.name: file_digest(path) for path in draft.iterdir()}
    held = [path for path in folder.iterdir() if path.name in (*recorded, *new)]
    for path in held:
        # Even one that is not written now would be taken for part of this replicate.
        if not (path.is_file() and file_digest(path) in recorded.get(path.name, ())):
            raise InputError(
                f"--out {folder}: {path.name} is not a file that simkit wrote, or was edited "
                "since, and is left as it is. Choose another folder"
            )
    # Both versions are on record first, so that an interruption strands no file.
    both = {name: [*recorded.get(name, ())[-1:], new.get(name)] for name in recorded | new}
    (folder / RECORD).write_text(json.dumps(both))
    for path in held:
        path.unlink()
    for name in new:
        (draft / name).rename(folder / name)
    (folder / RECORD).write_text(json.dumps({name: [digest] for name, digest in new.items()}))
