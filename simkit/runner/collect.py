"""From the store to a study's tables."""

import json
import platform
import shlex
from contextlib import suppress
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from simkit.results.folder import RESOLVED, STORE
from simkit.results.manifest import Manifest, SettingRecord
from simkit.results.run import Run
from simkit.results.store import FitStore
from simkit.results.table import arranged
from simkit.runner.study import Study
from simkit.scoring.summary import summarise
from simkit.support.files import whole_file
from simkit.support.seeds import digest

PACKAGES = ("mr-simkit", "numpy", "scipy", "numba", "pandas", "msprime", "bed-reader")


def collect(study: Study, store: FitStore, manifest: Manifest, folder: Path) -> Run:
    """The study's results, by setting, replicate and method, and their scores."""
    settings = pd.DataFrame(
        {"setting": [record.name for record in manifest.settings]}
        | {name: _column([s.parameters[name] for s in manifest.settings]) for name in study.varied}
    )
    methods = pd.DataFrame(
        {
            "method": entry.label,
            "method_name": entry.method.name,
            "oracle": entry.method.oracle,
            "estimand": entry.method.estimand,
            "one_sided": entry.method.one_sided,
        }
        for entry in study.entries
    )
    fits = settings.reset_index(names="_setting").merge(
        methods.reset_index(names="_method"), how="cross"
    )
    fits["key"] = [s.fit_key(entry) for s in study.settings for entry in study.entries]
    fits["replicate"] = [range(s.replicates) for s in study.settings for _ in study.entries]
    fits = fits.explode("replicate").astype({"replicate": "int64"})
    fits = fits.sort_values(["_setting", "replicate", "_method"])
    results = arranged(store.rows(fits.drop(columns=["_setting", "_method"])), study.varied)
    summary = summarise(results, manifest, study.catalog.added("metric"))
    return Run(folder, manifest, results, summary)


def manifest_of(study: Study, out: Path) -> Manifest:
    scenario, first = study.scenario, study.settings[0]
    named = {digest(each.design.model_dump()): each.name for each in reversed(study.settings)}
    settings = []
    for setting in study.settings:
        null = setting.design.null()
        null_name = None if null is None else named.get(digest(null.model_dump()))
        parameters = setting.design.model_dump(mode="json")
        settings.append(SettingRecord(name=setting.name, parameters=parameters, null=null_name))
    again = shlex.join(["simkit", "run", str(out / RESOLVED)])
    return Manifest(
        name=study.name,
        description=scenario.description,
        design=scenario.design,
        simulated=first.design.simulated,
        replicates=max(setting.replicates for setting in study.settings),
        alpha=scenario.alpha,
        varied=study.varied,
        settings=settings,
        methods=[entry.record for entry in study.entries],
        panel=panel_record(study, out / STORE),
        scenario=_resolved(study),
        command=f"{study.command or again} --out {shlex.quote(str(out))}",
        versions={"python": platform.python_version(), "platform": platform.platform()}
        | {name: version(name) for name in PACKAGES},
    )


def panel_record(study: Study, store: Path) -> dict[str, Any]:
    """The panel's description. The store keeps it, so stored fits are collected with no panel."""
    fingerprint = study.engine.fingerprint(study.settings[0].design)
    name = Path(str(study.engine.genotypes)).name
    path = store / "panels" / f"{digest(study.engine.name, fingerprint, name)}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    record = study.engine.describe() | {"fingerprint": fingerprint}
    with whole_file(path) as draft:
        draft.write_text(json.dumps(record))
    return record


def _resolved(study: Study) -> dict[str, Any]:
    """The scenario as a file that makes the same study from any folder."""
    scenario = study.scenario
    resolved = scenario.model_dump(mode="json", exclude={"instruments"}, exclude_none=True)
    # An unstated selection must stay so, or it would override each method's own.
    resolved |= scenario.model_dump(
        mode="json", include={"instruments", "methods"}, exclude_unset=True
    )
    # The designs hold the same values, but with paths that do not depend on the scenario's place.
    rows = [row or {} for row in resolved["settings"].values()] or [{}]
    places = product(rows, *(range(len(values)) for values in scenario.grid.values()))
    for setting, (row, *point) in zip(study.settings, places, strict=True):
        values = setting.design.model_dump(mode="json", exclude_unset=True)
        for key, at in zip(scenario.grid, point, strict=True):
            resolved["grid"][key][at] = values.pop(key, resolved["grid"][key][at])
        for key, value in values.items():
            if key in (holder := row if key in row else resolved["parameters"]):
                holder[key] = value
    return resolved


def _column(values: list[Any]) -> list[Any]:
    """A varied parameter's values, as text unless all are numbers or all are flags."""
    kinds = {type(value) for value in values if value is not None}
    if kinds <= {int, float} or kinds == {bool}:
        return values
    return [None if value is None else str(value) for value in values]
