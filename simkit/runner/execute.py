"""Handing a plan's batches to joblib."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from simkit.runner.plan import Plan
from simkit.runner.processes import Workers
from simkit.runner.profile import Cluster, Profile
from simkit.runner.supervisor import run_batch


def execute(plan: Plan, store: Path, profile: Profile, jobs: int | None, console: Console) -> None:
    """Do the plan's missing fits, and store them as they come."""
    if not plan.tasks:
        return
    if isinstance(profile, Cluster):
        _on_cluster(plan, store, profile, jobs, console)
    else:
        _locally(plan, store, jobs or 1, console)


def _locally(plan: Plan, store: Path, jobs: int, console: Console) -> None:
    workers = Workers()
    try:
        # They load their libraries while the panel is prepared.
        workers.start(jobs)
        _prepare(plan, console)
        with _progress(plan, console) as advance:
            # A thread only waits on its worker process, which does the work.
            Parallel(jobs, backend="threading", batch_size=1)(
                delayed(run_batch)(batch.parcel(), workers, partial(advance, 1))
                for batch in plan.batches(store, jobs)
            )
    finally:
        workers.stop()


def _on_cluster(
    plan: Plan, store: Path, profile: Cluster, jobs: int | None, console: Console
) -> None:
    from simkit.runner.cluster import connected, run_remotely, wait_for_workers

    with connected(profile, jobs or 1, store) as client:
        _prepare(plan, console)
        with console.status("Waiting for the cluster's first worker"):
            n_workers = wait_for_workers(client, profile)
        parcels = (batch.parcel() for batch in plan.batches(store, jobs or n_workers))
        with _progress(plan, console) as advance:
            run_remotely(client, parcels, advance)


def _prepare(plan: Plan, console: Console) -> None:
    for engine, tasks in plan.tasks.items():
        entries = {entry for task in tasks for entry in task.fits.values()}
        with console.status("Preparing the data (a panel is built once, then cached)"):
            engine.prepare(plan.designs(engine), list({entry.selection for entry in entries}))


@contextmanager
def _progress(plan: Plan, console: Console) -> Iterator[Callable[[int], None]]:
    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, speed_estimate_period=120) as progress:
        bar = progress.add_task("Fits", total=plan.n_fits, completed=plan.n_stored)
        yield partial(progress.advance, bar)
