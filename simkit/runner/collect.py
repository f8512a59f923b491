"""From the store to a study's tables."""

import platform
import shlex
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from simkit.results.folder import RESOLVED
from simkit.results.manifest import Manifest, MethodRecord, SettingRecord
from simkit.results.run import Run
from simkit.results.store import FitStore
from simkit.results.table import arranged
from simkit.runner.study import Entry, Study
from simkit.scoring.summary import summarise
from simkit.support.seeds import digest

PACKAGES = ("mr-simkit", "numpy", "scipy", "numba", "pandas", "msprime", "bed-reader")


def collect(study: Study, store: FitStore, manifest: Manifest, folder: Path) -> Run:
    """The study's results, by setting, replicate and method, and their scores."""
    fits = pd.DataFrame(
        {
            "key": setting.fit_key(entry),
            "setting": setting.name,
            **{name: _cell(record.parameters[name]) for name in study.varied},
            "method": entry.label,
            "method_name": entry.method.name,
            "oracle": entry.method.oracle,
            "estimand": entry.method.estimand,
            "one_sided": entry.method.one_sided,
            "_place": (place, turn),
            "_replicates": setting.replicates,
        }
        for place, (setting, record) in enumerate(
            zip(study.settings, manifest.settings, strict=True)
        )
        for turn, entry in enumerate(study.entries)
    )
    fits[["_setting", "_method"]] = fits.pop("_place").tolist()
    rows = fits.merge(store.rows(set(fits["key"])), on="key", suffixes=("", "_realised"))
    rows = rows[rows["replicate"] < rows["_replicates"]]
    rows = rows.sort_values(["_setting", "replicate", "_method", "row"])
    rows = rows.drop(columns=["key", "row", "_setting", "_method", "_replicates"])
    results = arranged(
        rows.dropna(axis="columns", how="all").assign(**rows[study.varied]), study.varied
    )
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
    # An unstated selection must stay so, or it would override each method's own.
    stated = scenario.model_dump(
        mode="json", include={"instruments", "methods"}, exclude_unset=True
    )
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
        methods=[_record(entry) for entry in study.entries],
        panel=study.engine.describe() | {"fingerprint": study.engine.fingerprint(first.design)},
        scenario=scenario.model_dump(mode="json", exclude={"instruments"}, exclude_none=True)
        | stated,
        command=f"{study.command or again} --out {shlex.quote(str(out))}",
        versions={"python": platform.python_version(), "platform": platform.platform()}
        | {name: version(name) for name in PACKAGES},
    )


def _record(entry: Entry) -> MethodRecord:
    method = entry.method
    return MethodRecord(
        label=entry.label,
        name=method.name,
        view=method.view.__name__,
        options=entry.options,
        instruments=entry.selection.model_dump() if method.view.selects else None,
        source=entry.source,
        citation=method.citation,
        estimand=method.estimand,
        one_sided=method.one_sided,
        oracle=method.oracle,
    )


def _cell(value: object) -> object:
    return str(value) if isinstance(value, list | dict) else value
