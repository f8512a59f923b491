"""Finding one method's study again, in a scenario or in a run that may be a colleague's."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simkit.methods.contract import Method, builtin_methods
from simkit.plugins.catalog import BUILT_IN, SCRIPT, Catalog
from simkit.results.folder import read_manifest
from simkit.results.manifest import Manifest, MethodRecord
from simkit.runner.study import Study, load_study
from simkit.scenario.overrides import Overrides
from simkit.support.discovery import bundled
from simkit.support.errors import InputError
from simkit.support.selection import Selection
from simkit.views.view import lacking


@dataclass(frozen=True)
class Wanted:
    """A study whose first entry is the method that was asked for."""

    study: Study
    record: MethodRecord
    withheld: str | None = None
    """Why the method cannot be fitted here. The study then holds a stand-in for it."""
    doubt: str | None = None
    """Why the data may not be those of the run."""

    @property
    def selection(self) -> Selection:
        return Selection(**self.record.instruments or {})


def wanted_of(source: str | Path | Mapping[str, Any], overrides: Overrides) -> Wanted:
    """The study of the one method in `overrides`, or else of the source's first."""
    if isinstance(source, Mapping) or not _is_run(source):
        return _first(load_study(source, overrides))
    manifest = read_manifest(Path(source).expanduser())
    (method,) = overrides.methods or [manifest.methods[0].label]
    wanted = _from_run(manifest, method, overrides)
    now = wanted.study.engine.fingerprint(wanted.study.settings[0].design)
    if now == manifest.panel.get("fingerprint", now):
        return wanted
    return replace(wanted, doubt="these genotypes are not those of the run, so estimates differ")


def _is_run(source: str | Path) -> bool:
    folder = Path(source).expanduser()
    named = str(source) in bundled("scenarios")
    return folder.is_dir() and (not named or (folder / "manifest.json").is_file())


def _first(study: Study) -> Wanted:
    return Wanted(study, study.entries[0].record)


def _from_run(manifest: Manifest, method: str | Method, overrides: Overrides) -> Wanted:
    scenario: dict[str, Any] = manifest.scenario | {"plugins": []}
    catalog = Catalog.load(overrides.plugins)
    named = shlex.join(
        word for path in manifest.scenario.get("plugins", []) for word in ("--plugin", path)
    )
    mend = f"A run's plugins are code, and run only if you pass them: {named}"
    if named and not _holds(catalog, "design", manifest.design):
        raise InputError(f"the run's design {manifest.design!r} is not built in. {mend}")
    record = next((m for m in manifest.methods if m.label == method), None) or next(
        (m for m in manifest.methods if m.name == method), None
    )
    if not record or record.source == BUILT_IN or _holds(catalog, "method", record.name):
        return _first(load_study(scenario, replace(overrides, methods=[method])))

    # The data need only the method's selection, which is on record.
    selection = Selection(**record.instruments or {})
    stand_in = replace(
        next(each for each in builtin_methods().values() if each.view.__name__ == record.view),
        name=record.name,
        function=lacking("is a stand-in"),
        keywords={},
        any_options=True,
        instruments=selection,
        real_instruments=selection,
    )
    (entry,) = Overrides(methods=[record.label]).applied_to(scenario)["methods"]
    study = load_study(scenario, replace(overrides, methods=[entry | {"name": stand_in}]))
    if record.source == SCRIPT:
        mend = "Pass the function, as in simkit.simulate(RUN, method=function).fit()"
    elif not Path(record.source).is_absolute():
        mend = "Install that"
    record = record.model_copy(update={"instruments": study.entries[0].record.instruments})
    return Wanted(study, record, f"{record.name} is not built in ({record.source}). {mend}")


def _holds(catalog: Catalog, kind: str, name: str) -> bool:
    try:
        return bool(catalog.find(kind, name))
    except InputError:
        return False
