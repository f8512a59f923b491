"""Handing a plan's batches to joblib."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from simkit.runner.plan import Plan
from simkit.runner.supervisor import Workers, run_batch


def execute(plan: Plan, store: Path, *, jobs: int, console: Console) -> None:
    """Do the plan's missing fits, and store them as they come."""
    batches = plan.batches(store, jobs)
    if not batches:
        return
    workers = Workers()
    try:
        # They load their libraries while the panel is prepared.
        workers.start(min(jobs, len(batches)))
        prepare(plan, console)
        with _progress(plan, console) as progress:
            bar = progress.task_ids[0]
            # A thread only waits on its worker process, which does the work.
            Parallel(jobs, backend="threading", batch_size=1)(
                delayed(run_batch)(batch, workers, lambda: progress.advance(bar))
                for batch in batches
            )
    finally:
        workers.stop()


def prepare(plan: Plan, console: Console) -> None:
    for engine, tasks in plan.tasks.items():
        designs = {task.key: task.cell.design for task in tasks}
        entries = {entry for task in tasks for entry in task.fits.values()}
        with console.status("Preparing the data (a panel is built once, then cached)"):
            engine.prepare(list(designs.values()), list({entry.selection for entry in entries}))


@contextmanager
def _progress(plan: Plan, console: Console) -> Iterator[Progress]:
    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, speed_estimate_period=120) as progress:
        progress.add_task("Fits", total=plan.n_fits, completed=plan.n_stored)
        yield progress
