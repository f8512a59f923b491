"""A scenario with its names resolved: everything that can be refused is refused here."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from simkit.designs.contract import Design
from simkit.engines.contract import Engine, builtin_engines
from simkit.methods.contract import Method, is_method
from simkit.methods.options import checked_options
from simkit.plugins.catalog import Catalog, blaming
from simkit.results.manifest import MethodRecord
from simkit.scenario.genotypes import Genotypes
from simkit.scenario.model import MethodEntry, Scenario
from simkit.scenario.overrides import Overrides
from simkit.support.discovery import bundled
from simkit.support.errors import InputError, unknown
from simkit.support.files import source_digest
from simkit.support.models import checked
from simkit.support.seeds import digest
from simkit.support.selection import Selection
from simkit.support.yaml_files import read_yaml

DATA_STAGES = ("support", "genotypes", "designs", "gwas", "views", "engines")
REAL_SELECTION = Selection(p_threshold=5e-8, r2=0.001)


@dataclass(frozen=True, eq=False)
class Entry:
    """A method as a scenario runs it."""

    label: str
    method: Method
    options: dict[str, Any]
    selection: Selection
    source: str
    code: str

    @cached_property
    def key(self) -> str:
        selection = self.selection.model_dump() if self.method.view.selects else None
        fitting = source_digest(
            "runner/fitting.py", "methods/*.py", "plugins/r_*.py", "plugins/*.R"
        )
        return digest(self.method.name, self.code, self.options, selection, fitting)

    @property
    def record(self) -> MethodRecord:
        method = self.method
        return MethodRecord(
            label=self.label,
            name=method.name,
            view=method.view.__name__,
            options=self.options,
            instruments=self.selection.model_dump() if method.view.selects else None,
            source=self.source,
            citation=method.citation,
            estimand=method.estimand,
            one_sided=method.one_sided,
            oracle=method.oracle,
        )


@dataclass(frozen=True, eq=False)
class Setting:
    name: str
    design: Design
    replicates: int
    key: str
    """A digest of all that decides its replicates' data."""

    def fit_key(self, entry: Entry) -> str:
        return digest(self.key, entry.key)


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    scenario: Scenario
    engine: Engine[Any]
    settings: list[Setting]
    entries: list[Entry]
    catalog: Catalog
    command: str | None

    @cached_property
    def varied(self) -> list[str]:
        """The parameters that are swept, or that a named setting states."""
        stated = (key for row in self.scenario.settings.values() for key in row or {})
        return list(dict.fromkeys([*stated, *self.scenario.grid]))


def load_study(source: str | Path | Mapping[str, Any], overrides: Overrides | None = None) -> Study:
    """The study of a bundled scenario's name, a YAML file, or the same keys in a mapping."""
    overrides = overrides or Overrides()
    if isinstance(source, Mapping):
        name, where, folder, given = "scenario", "the scenario", Path.cwd(), dict(source)
    else:
        path = scenario_path(source)
        name, where, folder, given = path.stem, str(source), path.parent, read_yaml(path)
    passed = [*_functions(given.get("methods")), *_functions(overrides.methods)]
    if passed and overrides.methods is None:
        given = Overrides(methods=given["methods"]).applied_to(given | {"methods": []})
    elif passed:
        given["methods"] = [each for each in given.get("methods", []) if not _functions([each])]
    scenario = checked(Scenario, overrides.applied_to(given), where=where, folder=folder)

    catalog = Catalog.load([*scenario.plugins, *overrides.plugins], passed)
    with blaming(f"{where}: design"):
        design = catalog.find("design", scenario.design)
    with blaming(where):
        engine = _engine(scenario, design.value)
    scenario = _completed(scenario, engine, catalog, overrides)

    entries = [_entry(each, scenario, catalog, engine, where) for each in scenario.methods]
    code = design.code_digest, source_digest(*(f"{stage}/**/*.*[yl]" for stage in DATA_STAGES))
    settings = []
    for title, parameters in scenario.expanded().items():
        place = f"{where}: parameters" if title == "default" else f"{where}: setting '{title}'"
        setting = checked(design.value, parameters, where=place, folder=folder)
        with blaming(place):
            setting = engine.completed(setting)
            engine.check(setting)
        inputs = engine.name, engine.fingerprint(setting), scenario.seed, scenario.design
        key = digest(code, inputs, setting.model_dump(mode="json"))
        settings.append(
            Setting(title, setting, engine.replicates(setting, scenario.replicates), key)
        )

    command = f"simkit run {shlex.quote(where)} {overrides.as_arguments()}".strip()
    from_file = not isinstance(source, Mapping)
    return Study(name, scenario, engine, settings, entries, catalog, command if from_file else None)


def scenario_path(source: str | Path) -> Path:
    path, known = Path(source).expanduser(), bundled("scenarios")
    if path.is_file():
        return path
    if str(source) in known:
        return known[str(source)]
    raise InputError(f"{source} is not a file, and is an {unknown('scenario', str(source), known)}")


def _functions(methods: Any) -> list[Method]:
    """The decorated functions in a list of methods, bare or as an entry's name."""
    listed = methods if isinstance(methods, list | tuple) else []
    named = [each.get("name") if isinstance(each, Mapping) else each for each in listed]
    for each in named:
        if callable(each) and not is_method(each):
            raise InputError(f'methods: decorate {each!r} with @simkit.method("NAME")')
    return [each for each in named if isinstance(each, Method)]


def _engine(scenario: Scenario, design: type[Design]) -> Engine[Any]:
    name = scenario.engine or design.engines[0]
    if name not in design.engines:
        raise InputError(
            f"engine: for design {design.name}, {unknown('engine', name, design.engines)}"
        )
    genotypes = scenario.genotypes or Genotypes()
    if genotypes.name is None and genotypes.path is None:
        if design.default_genotypes is None:
            raise InputError(f"genotypes: design {design.name} needs the prefix of PLINK files")
        genotypes = genotypes.model_copy(update={"name": design.default_genotypes})
    return builtin_engines()[name](genotypes)


def _completed(
    scenario: Scenario, engine: Engine[Any], catalog: Catalog, given: Overrides
) -> Scenario:
    """The scenario with what was implied: it then makes the same study with no overrides."""
    listed = {entry.name for entry in scenario.methods}
    offered = catalog.defined_by("method", given.plugins) if given.methods is None else []
    joining = [
        MethodEntry(name=name)
        for name in offered
        if name not in listed and catalog.find("method", name).value.view in engine.views
    ]
    return scenario.model_copy(
        update={
            "engine": engine.name,
            "genotypes": engine.genotypes,
            "methods": scenario.methods + joining,
            "plugins": [file.path for file in catalog.files],
        }
    )


def _entry(
    given: MethodEntry, scenario: Scenario, catalog: Catalog, engine: Engine[Any], where: str
) -> Entry:
    with blaming(f"{where}: methods"):
        item = catalog.find("method", given.name)
        method: Method = item.value
        if method.view not in engine.views:
            raise InputError(
                f"{given.name} needs the view {method.view.__name__}, which design "
                f"{scenario.design} does not give. Leave it out"
            )
        options = checked_options(method, given.options)
    design = catalog.find("design", scenario.design).value
    real = design.real_instruments or not design.simulated
    own = REAL_SELECTION.overridden_by(method.real_instruments) if real else method.instruments
    selection = own.overridden_by(scenario.instruments, given.instruments)
    return Entry(given.shown, method, options, selection, item.source, item.code_digest)
