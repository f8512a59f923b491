"""`simkit figures`: the papers' figures, and the verdicts on their claims."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simkit.designs.contract import Design, builtin_designs
from simkit.engines.contract import builtin_engines
from simkit.figures.catalogue import Paper, chosen, narrowed, papers
from simkit.figures.index import Reproduction, check_publishable, write_index
from simkit.methods.contract import is_method
from simkit.plugins.catalog import Catalog
from simkit.results.store import FitStore
from simkit.runner.study import Study, load_study
from simkit.scenario.model import MethodEntry
from simkit.scenario.overrides import Overrides
from simkit.support.discovery import bundled
from simkit.support.errors import InputError
from simkit.support.models import checked_call
from simkit.support.yaml_files import read_yaml
from simkit.tasks import run
from simkit.tasks.arguments import Entries, Files, Panel, Part, Values
from simkit.tasks.downloads import Downloads

DEFAULT_OUT = Path("runs", "figures")


@checked_call
def reproduce(
    *figures: str,
    data: str | Path | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    replicates: int | None = None,
    null_replicates: int | None = None,
    methods: Entries | None = None,
    set: Values | None = None,
    genotypes: Panel | None = None,
    plugins: Files | None = None,
    publish: str | Path | None = None,
    runner: str | Path = "local",
    shard: Part | None = None,
    dry_run: bool = False,
    progress: bool = True,
) -> Any:
    """Regenerate the papers' figures and judge their claims, computing only what `out` lacks.

    The options not listed here are those of `simkit.run`. A parameter or a method applies to the
    scenarios whose design can take it.

    Parameters
    ----------
    *figures
        IDs such as ``"S1"``, or groups; by default ``"simulation"``.
    data
        A folder of the GWAS in the supplement's Table S2, for the real-data figures. `genotypes`
        is then their reference panel, and the result's `notes` list the files that are missing.
    out
        By default ``runs/figures``.
    null_replicates
        Replaces `replicates` in the scenarios that have no causal effect.
    publish
        A folder for copies of the PNGs and CSVs, with a page for a git host.

    Returns
    -------
    Reproduction
        With the DataFrame `claims`, and the `runs`. A dry run or a shard returns its `Plan`.
    """
    overrides = Overrides(replicates, methods, set or {}, genotypes, plugins or ())
    job = prepare(figures, overrides, null_replicates, out, publish, data)
    execution = run.Execution(jobs, runner, shard, dry_run, progress)
    planned, store = run.compute(job.studies, job.out, execution)
    return job.finish(store) if execution.collects else planned


@dataclass(frozen=True)
class Job:
    """Figures to make, with the checked studies behind them."""

    papers: list[Paper]
    studies: list[Study]
    out: Path
    publish: Path | None
    command: str
    notes: list[str]

    def finish(self, store: FitStore) -> Reproduction:
        """Score the stored fits, draw the figures and judge the claims."""
        folder = self.out / "scenarios"
        runs = {
            study.name: run.publish(study, store, folder / study.name, self.out, report=False)
            for study in self.studies
        }
        done = write_index(self.papers, runs, self.out, self.command, self.notes)
        if self.publish:
            done.publish(self.publish)
        return done


def prepare(
    names: Sequence[str],
    overrides: Overrides,
    null_replicates: int | None,
    out: str | Path | None,
    publish: str | Path | None,
    data: str | Path | None = None,
) -> Job:
    """Resolve the figures' names and load their scenarios, refusing bad input before any work."""
    if null_replicates is not None and null_replicates < 1:
        raise InputError(f"--null-replicates must be at least 1; got {null_replicates}")
    page = Path(publish).expanduser() if publish else None
    if page:
        check_publishable(page)
    asked, real, notes = chosen(names), dict[str, Any](), list[str]()
    if data:
        asked, real, notes = Downloads(Path(data).expanduser().absolute()).substituted(asked)
    files = {
        name: real.get(name) or read_yaml(bundled("scenarios")[name]) for name in _scenarios(asked)
    }
    shares = _shared_out(overrides, files, downloads=bool(data))
    # A figure that none of the methods asked for can appear in is left out.
    kept = narrowed(asked, lambda _, f: all(shares[name].methods != [] for name in f.scenarios()))
    if not kept:
        raise InputError("--methods: none suits these figures. See `simkit list methods`")
    studies = [
        replace(load_study(real[name], shares[name]), name=name)
        if name in real
        else _study(name, shares[name], null_replicates)
        for name in _scenarios(kept)
    ]
    options = {
        "--data": data,
        "--null-replicates": null_replicates,
        "--out": out,
        "--publish": publish,
    }
    own = [str(word) for pair in options.items() if pair[1] for word in pair]
    words = "simkit figures", shlex.join(names), overrides.as_arguments(), shlex.join(own)
    folder = Path(out).expanduser() if out else DEFAULT_OUT
    return Job(kept, studies, folder, page, " ".join(filter(None, words)), notes)


def listed() -> Iterator[dict[str, str]]:
    """The rows of `simkit list figures`."""
    for paper in papers():
        for figure in paper.figures:
            about = {
                "groups": f"{paper.group}, {paper.name}",
                "scenarios": ", ".join(figure.scenarios()),
            }
            yield {"name": figure.id, "description": figure.title, **about}


def _scenarios(asked: list[Paper]) -> list[str]:
    names = (name for paper in asked for figure in paper.figures for name in figure.scenarios())
    return list(dict.fromkeys(names))


def _study(name: str, overrides: Overrides, null_replicates: int | None) -> Study:
    # By its path, so that a file of the same name in the working folder cannot stand in.
    path = bundled("scenarios")[name]
    study = load_study(path, overrides)
    if null_replicates and all(each.design.null() == each.design for each in study.settings):
        changes = {key: value for key, value in overrides.set.items() if key != "replicates"}
        overrides = replace(overrides, replicates=null_replicates, set=changes)
        study = load_study(path, overrides)
    return replace(study, command=f"simkit run {name} {overrides.as_arguments()}".strip())


def _shared_out(
    overrides: Overrides, files: dict[str, Any], *, downloads: bool
) -> dict[str, Overrides]:
    """Each scenario's part of the overrides. What none can take is passed on, to be refused.

    Genotypes and parameters mean other things in another kind of study, so they go to the first
    kind that has them. With `downloads`, the genotypes are the reference panel of those.
    """
    designs = {name: builtin_designs()[keys["design"]] for name, keys in files.items()}
    methods = {name: _methods(files[name], designs[name], overrides) for name in files}
    has_panel = overrides.genotypes or any(key.startswith("genotypes") for key in overrides.set)
    if any(each.name == "gwas" for each in designs.values()) and not has_panel:
        raise InputError("--data needs --genotypes: the PLINK files of a European panel, for LD")

    def takes_key(name: str, key: str) -> bool:
        field = key.removeprefix("parameters.").removeprefix("grid.").partition(".")[0]
        if downloads and field == "genotypes":
            return designs[name].name == "gwas"
        takers = [each for each in designs.values() if field in ("genotypes", *each.model_fields)]
        own = designs[name]
        return not takers or (own in takers and own.engines == takers[0].engines)

    def takes_method(name: str, wanted: Any) -> bool:
        if is_method(wanted):
            return wanted.view in builtin_engines()[designs[name].engines[0]].views
        return wanted in methods[name] or not any(wanted in each for each in methods.values())

    return {
        name: replace(
            overrides,
            genotypes=overrides.genotypes if takes_key(name, "genotypes") else None,
            set={key: value for key, value in overrides.set.items() if takes_key(name, key)},
            methods=overrides.methods and [m for m in overrides.methods if takes_method(name, m)],
        )
        for name in files
    }


def _methods(scenario: dict[str, Any], design: type[Design], overrides: Overrides) -> list[str]:
    """The labels of a scenario, and the names of the methods that its design could run."""
    if not overrides.methods:
        return []
    views = builtin_engines()[design.engines[0]].views
    registered = Catalog.load(overrides.plugins).items["method"]
    labels = [MethodEntry.model_validate(entry).shown for entry in scenario["methods"]]
    return labels + [name for name, item in registered.items() if item.value.view in views]
