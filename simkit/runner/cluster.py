"""Starting or joining a Dask cluster, and running batches on it through joblib."""

import logging
import math
import platform
import shlex
import signal
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from contextvars import Context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dask
import psutil
from distributed import Client, KilledWorker, LocalCluster, Security
from distributed.utils import silence_logging_cmgr
from joblib import Parallel, delayed
from joblib._dask import DaskDistributedBackend
from tornado.ioloop import PeriodicCallback

from simkit.runner.profile import Cluster, Dask, Slurm
from simkit.runner.remote import installed_code, run_batch_remotely, stop_workers
from simkit.runner.supervisor import Parcel
from simkit.support.errors import InputError, RunError, unknown

LOOPBACK = "127.0.0.1"
CONFIG = {
    # Methods cannot kill a Dask worker, so a lost one is no fault of the batch that it held.
    "distributed.scheduler.allowed-failures": 20,
    "distributed.worker.profile.enabled": False,
}
# Dask always starts a web server, and without TLS; this leaves it nothing to serve.
NO_PAGES: dict[str, Any] = {f"distributed.{n}.http.routes": [] for n in ("scheduler", "worker")}


@contextmanager
def connected(profile: Cluster, jobs: int, store: Path) -> Iterator[Client]:
    """A client of the profile's cluster. One that starts here admits only this run's own keys."""
    with ExitStack() as stack:
        if isinstance(profile, Dask) and profile.address:
            yield stack.enter_context(_joined(profile.address))
            return
        # A cluster's own silence ends before its last connections do, which then log tracebacks.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL))
        stack.enter_context(dask.config.set(CONFIG | ({} if profile.dashboard else NO_PAGES)))
        if isinstance(profile, Slurm):
            keys = stack.enter_context(shared_keys(store))
            cluster = stack.enter_context(slurm_cluster(profile, store, keys))
            _submit(cluster, math.ceil(jobs / profile.cores))
        else:
            cluster = stack.enter_context(Context().run(_local_cluster, profile, jobs))
        # Each joblib task asks for the default client. If it finds none, or the caller's own (hence
        # the empty context), it makes one that keeps Dask running, and logging, after the run.
        yield stack.enter_context(Client(cluster, set_as_default=True))


def wait_for_workers(client: Client, profile: Cluster) -> int:
    """How many batches the cluster runs at once, as soon as it can run any."""
    try:
        client.wait_for_workers(1, timeout=profile.wait_s)
    except TimeoutError:
        logs = " (Slurm jobs log to store/logs in --out)" if isinstance(profile, Slurm) else ""
        raise RunError(
            f"no worker joined the cluster in {profile.wait_s:g} s. See that they start{logs}, "
            "or raise wait_s in the runner's profile"
        ) from None
    return max(1, sum(client.nthreads().values()))


def run_remotely(client: Client, parcels: Iterable[Parcel], advance: Callable[[int], None]) -> None:
    run, code = uuid.uuid4().hex, installed_code()
    parallel = Parallel(
        -1,
        backend=_Backend(client=client),
        batch_size=1,
        pre_dispatch="all",
        return_as="generator_unordered",
    )
    try:
        for count in parallel(delayed(run_batch_remotely)(each, run, code) for each in parcels):
            advance(count)
    except (KilledWorker, CancelledError) as error:
        lost = "too many workers" if isinstance(error, KilledWorker) else "its scheduler"
        raise RunError(
            f"the cluster lost {lost}. Finished fits are kept; run the command again"
        ) from None
    finally:
        with suppress(Exception):
            stopping = client.run(stop_workers, run, on_error="ignore", asynchronous=True)
            client.sync(lambda: stopping, callback_timeout=1.2)


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        # Told of one worker, joblib would do all the work in this process.
        return 2

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        # joblib's own never calls back on a task that Dask gave up, and so waits for ever.
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future


def _joined(address: str) -> Client:
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"--runner: address: no Dask scheduler answers at {address}. Start one with "
            "`dask scheduler`, and give the address that it prints"
        ) from None


def _web_server(profile: Cluster) -> dict[str, Any]:
    address = profile.dashboard or f"{LOOPBACK}:0"
    return {"dashboard": bool(profile.dashboard), "dashboard_address": address}


def _local_cluster(profile: Cluster, jobs: int) -> LocalCluster:
    # Threads are enough, since each only waits on a worker process.
    return LocalCluster(
        n_workers=jobs,
        threads_per_worker=1,
        processes=False,
        memory_limit=0,
        host=LOOPBACK,
        protocol="tls",
        security=True,
        scheduler_kwargs=_web_server(profile),
        silence_logs=logging.CRITICAL,
    )


@contextmanager
def shared_keys(store: Path) -> Iterator[Security]:
    """New keys, in a folder that the jobs can read and other users cannot."""
    made = Security.temporary().get_tls_config_for_role("worker")
    with TemporaryDirectory(prefix=".keys-", dir=store) as folder:
        files = {name: str(Path(folder, name)) for name in ("cert", "key")}
        for name, path in files.items():
            Path(path).write_text(made[name])
        roles = "client", "scheduler", "worker"
        paths = {f"tls_{role}_{name}": path for role in roles for name, path in files.items()}
        yield Security(require_encryption=True, tls_ca_file=files["cert"], **paths)


def slurm_cluster(profile: Slurm, store: Path, keys: Security) -> Any:
    """A scheduler that has yet to ask for any job."""
    # The import takes over Ctrl-C, to end the process in silence and with status 0.
    handler = signal.getsignal(signal.SIGINT)
    from dask_jobqueue import SLURMCluster

    if signal.getsignal(signal.SIGINT) is not handler:
        signal.signal(signal.SIGINT, handler)

    scheduler = _web_server(profile)
    worker = ["--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
    directives = list(profile.directives)
    if profile.interface is None:
        scheduler["host"] = LOOPBACK
        worker += ["--host", LOOPBACK]
        # A job on another node would never reach the scheduler.
        directives.append(f"--nodelist={platform.node().partition('.')[0]}")
    elif profile.interface not in (known := psutil.net_if_addrs()):
        raise InputError(f"--runner: {unknown('interface', profile.interface, known)}")
    return SLURMCluster(
        job_name="simkit",
        queue=profile.partition,
        account=profile.account,
        walltime=profile.walltime,
        cores=profile.cores,
        processes=1,
        nanny=False,
        # With no shell between them, Slurm cannot lose track of a worker that hangs as it closes.
        python=f"exec {shlex.quote(sys.executable)}",
        memory=f"{profile.cores * profile.memory_gb}GiB",
        interface=profile.interface,
        security=keys,
        log_directory=str(store / "logs"),
        scheduler_options=scheduler,
        worker_extra_args=worker,
        job_extra_directives=directives,
        job_script_prologue=[*profile.prologue, "export PYTHONSAFEPATH=1"],
        silence_logs=logging.CRITICAL,
    )


def _submit(cluster: Any, n_jobs: int) -> None:
    # dask-jobqueue only logs a refusal, so Slurm is asked first.
    try:
        trial = subprocess.run(
            ["sbatch", "--test-only"], input=cluster.job_script(), capture_output=True, text=True
        )
    except FileNotFoundError:
        raise InputError("--runner: sbatch is not on PATH. Run this on a Slurm cluster") from None
    if trial.returncode:
        raise InputError(
            f"--runner: Slurm refuses the job:\n{trial.stderr.strip()}\nMend the runner's profile. "
            "For jobs on other nodes than this one, set its interface, such as ib0 or eth0"
        )
    cluster.scale(jobs=n_jobs)
    # Asking again replaces a job that has ended, at its walltime say.
    cluster.periodic_callbacks["refill"] = PeriodicCallback(lambda: cluster.scale(n_jobs), 5_000)
    cluster.loop.add_callback(cluster.periodic_callbacks["refill"].start)
