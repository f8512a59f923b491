"""`simkit run`: from a scenario to tables, figures and a report."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
from rich.console import Console

from simkit.results.folder import claim, load, read_manifest, store_of, write_run
from simkit.results.run import Run
from simkit.results.store import FitStore
from simkit.runner.capacity import checked_jobs
from simkit.runner.collect import collect, manifest_of, panel_record
from simkit.runner.execute import execute
from simkit.runner.plan import Plan, Shard, plan
from simkit.runner.profile import MAX_JOBS, load_profile
from simkit.runner.study import Study, load_study
from simkit.scenario.overrides import Overrides
from simkit.support.errors import InputError
from simkit.support.files import source_digest, sweep_drafts, whole_file
from simkit.support.models import checked_call
from simkit.support.seeds import digest
from simkit.support.spreadsheet import write_csv
from simkit.tasks.arguments import Entries, Files, Panel, Part, Source, Values

WRITTEN = (".parquet", ".csv", ".json", ".yaml", ".html", ".png", ".pdf")


@dataclass(frozen=True)
class Execution:
    """The options of `simkit run` that leave the results as they are."""

    jobs: int | None = None
    runner: str | Path = "local"
    shard: str | None = None
    dry_run: bool = False
    progress: bool = True

    @property
    def collects(self) -> bool:
        return not (self.dry_run or self.shard)


@checked_call
def run(
    scenario: Source,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    replicates: int | None = None,
    methods: Entries | None = None,
    set: Values | None = None,
    genotypes: Panel | None = None,
    plugins: Files | None = None,
    runner: str | Path = "local",
    shard: Part | None = None,
    dry_run: bool = False,
    progress: bool = True,
) -> Any:
    """Run a scenario, computing only the fits that `out` does not hold.

    Parameters
    ----------
    scenario
        A bundled scenario's name, a YAML file, or the same keys in a mapping.
    out
        The run's folder: new, empty or an earlier run's. By default ``runs/NAME``.
    jobs
        Workers; by default one for each core, if memory allows. Results do not depend on it.
    replicates, genotypes
        Replace the scenario's own.
    methods
        Replaces the scenario's list: labels, names, entries or decorated functions.
    set
        Design parameters or scenario keys, such as ``{"r_g": [0, 0.2], "instruments.r2": 0.1}``.
    plugins
        Files of methods, designs or metrics. Their methods join the scenario's list.
    runner
        A runner profile's name or file.
    shard
        ``"I/N"`` or ``(I, N)`` does the I-th of N parts of the fits, and writes no tables.
    dry_run
        Whether to plan only.
    progress
        Whether to show a progress bar, on standard error.

    Returns
    -------
    Run
        With the DataFrames `results` and `summary`. A dry run or a shard returns its `Plan`.

    Raises
    ------
    InputError
        On bad input, before any long work starts.
    """
    overrides = Overrides(replicates, methods, set or {}, genotypes, plugins or ())
    study = load_study(scenario, overrides)
    out = Path(out).expanduser() if out else Path("runs", study.name)
    execution = Execution(jobs, runner, shard, dry_run, progress)
    planned, store = compute([study], out, execution)
    return publish(study, store, out, out) if execution.collects else planned


def compute(studies: Sequence[Study], out: Path, execution: Execution) -> tuple[Plan, FitStore]:
    """Store the missing fits of all the studies in `out`. Those that they share are done once."""
    if execution.jobs is not None and not 1 <= execution.jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS:,}; got {execution.jobs}")
    profile, shard = load_profile(execution.runner), Shard.parse(execution.shard)
    folder = store_of(out).absolute()
    store = FitStore(folder)
    planned = plan(studies, store, shard)
    _spare_other_study(studies, planned, out, folder)
    if not execution.dry_run:
        jobs = checked_jobs(planned, profile, execution.jobs, folder)
        claim(folder)
        execute(planned, folder, profile, jobs, Console(stderr=True, quiet=not execution.progress))
        for study in studies if planned.tasks else ():
            panel_record(study, folder)
    return planned, store


def publish(study: Study, store: FitStore, folder: Path, out: Path, *, report: bool = True) -> Run:
    """Write a study's tables and report into `folder`, unless they are there and up to date."""
    manifest = manifest_of(study, out)
    metrics = [item.code_digest for item in study.catalog.items["metric"].values()]
    keys = [setting.fit_key(entry) for setting in study.settings for entry in study.entries]
    code = source_digest("results/*.py", "runner/collect.py", "scoring/*.py", "figures/**/*.*[yae]")
    state = digest(manifest.model_dump(), keys, store.file_names(), metrics, code, report)
    receipt = (
        store.folder.parent / "published" / f"{digest(study.name if folder != out else '')}.json"
    )
    receipt.parent.mkdir(exist_ok=True)
    with FileLock(receipt.with_suffix(".lock")):
        with suppress(OSError, ValueError):
            if json.loads(receipt.read_bytes()) == [state, _sizes(folder)]:
                return load(folder)
        receipt.unlink(missing_ok=True)
        _sweep(folder, store.folder.parent)
        finished = collect(study, store, manifest, folder)
        write_run(finished)
        selections = list(dict.fromkeys(entry.selection for entry in study.entries))
        for name, table in study.engine.tables(study.settings[0].design, selections).items():
            write_csv(table, folder / f"{name}.csv")
        if report:
            # The plotting libraries take a second to load, which a rerun should not pay.
            from simkit.figures.report import write_report

            write_report(finished)
        with whole_file(receipt) as draft:
            draft.write_text(json.dumps([state, _sizes(folder)]))
    return finished


def _sweep(folder: Path, store: Path) -> None:
    # Only the holder of the lock writes tables and figures, but any run may be adding to the store.
    for published in folder, folder / "figures":
        sweep_drafts(published)
    for shared in *store.iterdir(), *store.glob("instruments/*"):
        sweep_drafts(shared, older_than_s=600)


def _sizes(folder: Path) -> dict[str, int]:
    # Logs may be growing beside the tables, and are none of ours.
    paths = [*folder.glob("[!.]*.*"), *folder.glob("figures/[!.]*")]
    paths = [path for path in paths if path.suffix in WRITTEN and path.is_file()]
    return {str(path.relative_to(folder)): path.stat().st_size for path in paths}


def _spare_other_study(studies: Sequence[Study], planned: Plan, out: Path, store: Path) -> None:
    """Refuse to replace the tables of another scenario, unless this one builds on its work."""
    try:
        held = read_manifest(out).name
    except InputError:
        return
    kept = (store / "instruments" / each.key for study in studies for each in study.settings)
    if not (planned.n_stored or held in (s.name for s in studies) or any(map(Path.exists, kept))):
        raise InputError(
            f"--out {out} holds the run of another scenario, {held}, and is left as it is. "
            "Choose another folder"
        )
