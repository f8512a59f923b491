"""Whether a plan fits in memory and on disk, and how many workers this machine can hold."""

import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from joblib import cpu_count

from simkit.runner.plan import Plan
from simkit.runner.profile import Profile, Slurm
from simkit.support.errors import InputError
from simkit.support.files import cache_folder

# Bytes, rounded from the quickstart and from benchmarks/store.py.
WORKER_MEMORY = 300e6
FIT_MEMORY, FIT_DISK, CELL_DISK = 1_500, 800, 8_000


def checked_jobs(plan: Plan, profile: Profile, asked: int | None, out: Path) -> int | None:
    """How many workers to use, or None to leave it to a cluster.

    Raises `InputError` if the plan cannot fit.
    """
    needs = {
        engine: [engine.needs(design) for design in plan.designs(engine)] for engine in plan.tasks
    }
    cache = sum(max(need.cache for need in each) for each in needs.values())
    n_cells = sum(map(len, plan.tasks.values()))
    _check_disks(cache, out, (plan.n_fits - plan.n_stored) * FIT_DISK + n_cells * CELL_DISK)

    limit = memory_limit()
    if plan.collected and (tables := plan.n_fits * FIT_MEMORY) > limit:
        raise InputError(
            f"the tables of {plan.n_fits:,} fits need about {_gb(tables)} of memory, and there "
            f"are {_gb(limit)}. Lower replicates, or split the grid"
        )
    jobs = asked or profile.jobs
    if not needs:
        return jobs
    worker = WORKER_MEMORY + max(need.memory_per_worker for each in needs.values() for need in each)
    if isinstance(profile, Slurm) and worker > profile.memory_gb * 2**30:
        raise InputError(f"--runner: memory_gb: a worker needs about {_gb(worker)}. Raise it")
    if not profile.on_this_machine:
        return jobs
    free = min(limit, psutil.virtual_memory().available)
    jobs = min(n_cells, jobs or max(1, min(cpu_count(), int(free // worker))))
    if jobs * worker > limit:
        most = int(limit // worker)
        mend = f"Use --jobs {most}" if most else "Use fewer people or SNPs, or a larger machine"
        raise InputError(
            f"{jobs} × {_gb(worker)} of memory are needed for the workers, and there are "
            f"{_gb(limit)}. {mend}"
        )
    return jobs


def memory_limit() -> int:
    """This machine's memory, or less if a container or a Slurm job sets a limit (cgroup v2)."""
    limits = [psutil.virtual_memory().total]
    with suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition("::")[2].strip())
        for each in (group, *group.parents):
            with suppress(OSError, ValueError):
                limits.append(int(Path(f"/sys/fs/cgroup{each}/memory.max").read_text()))
    return min(limits)


def _check_disks(cache: int, out: Path, results: int) -> None:
    taken: dict[int, int] = {}
    for folder, size, option in (cache_folder(), cache, "SIMKIT_CACHE"), (out, results, "--out"):
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        device, free = nearest.stat().st_dev, shutil.disk_usage(nearest).free
        taken[device] = taken.get(device, 0) + size
        if size and taken[device] > free:
            raise InputError(
                f"the run needs about {_gb(taken[device])} on the disk of {folder}, which has "
                f"{_gb(free)} free. Free some space, or point {option} at another disk"
            )


def _gb(size: float) -> str:
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:.3g} MB"
