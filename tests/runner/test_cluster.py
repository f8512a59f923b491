"""Real Dask clusters on loopback, and a real Slurm if SIMKIT_TEST_RUNNER names its profile."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

import psutil
import pytest

import simkit
from simkit.runner.profile import Slurm
from tests.runner.runs import (
    N_FITS,
    PATIENCE_S,
    SIMKIT,
    alive,
    assert_same,
    finished,
    held_workers,
    missing,
    run,
    started,
    wait_for,
)

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

DASK = sys.executable, "-P", "-m", "dask"
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def listening(*processes):
    sockets = [each for process in processes for each in process.net_connections()]
    return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}


@pytest.fixture
def cluster(tmp_path):
    """The profile of a scheduler with two workers, which know nothing of the cache or plugins."""
    home = tmp_path / "cluster"
    home.mkdir()
    quiet = {"stdout": subprocess.DEVNULL, "cwd": home, "env": {"SIMKIT_CACHE": home / "cache"}}
    meeting = "--scheduler-file", home / "scheduler.json"

    def address():
        with suppress(OSError, ValueError):
            return json.loads(meeting[1].read_text())["address"]

    with ExitStack() as stack:
        scheduler = stack.enter_context(
            started(*DASK, "scheduler", *LOOPBACK, "--port", 0, *meeting, **quiet)
        )
        for _ in range(2):
            worker = *DASK, "worker", wait_for(address), *LOOPBACK, "--nthreads", 1, "--no-nanny"
            stack.enter_context(started(*worker, **quiet))
        with distributed.Client(address(), timeout=PATIENCE_S, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=PATIENCE_S)
        (home / "runner.yaml").write_text(f"kind: dask\naddress: {address()}\njobs: 2\nwait_s: 300")
        yield home / "runner.yaml", scheduler
    assert not (home / "cache").exists()


def test_a_worker_is_lost_and_then_a_file_changes(unbroken, scenario, out, hold, cluster):
    profile, _ = cluster
    with started(*SIMKIT, "run", scenario, "--out", out, "--runner", profile) as process:
        workers = held_workers(scenario, 2, process)
        workers[0].parent().kill()
        wait_for(lambda: not alive(workers[0]))
        hold.unlink()
        assert finished(process)[0] == 0
    assert_same(simkit.load(out), unbroken)
    wait_for(lambda: not any(map(alive, workers)))

    # The one worker that is left must not remember the first run's genotypes.
    with scenario.with_suffix(".bed").open("r+b") as bed:
        os.pwrite(bed.fileno(), b"\xaa" * 20_000, 100)
    options = {"replicates": 1, "methods": ["ivw"]}
    changed = run(scenario, out, runner=profile, **options)
    assert_same(changed, run(scenario, out.with_name("local"), **options))


def test_ctrl_c_and_a_lost_scheduler_end_the_run(scenario, out, hold, cluster):
    profile, scheduler = cluster
    command = *SIMKIT, "run", scenario, "--out", out, "--runner", profile
    with started(*command) as process:
        workers = held_workers(scenario, 2, process)
        process.send_signal(signal.SIGINT)
        status, said = finished(process)
    assert status == 1
    assert "to resume" in said
    wait_for(lambda: not any(map(alive, workers)))
    wait_for(lambda: missing(scenario, out) < N_FITS, every_s=0.5)

    for mark in scenario.parent.glob("held-*"):
        mark.unlink()
    with started(*command) as process:
        held_workers(scenario, 2, process)
        scheduler.kill()
        status, said = finished(process)
    assert status == 1
    assert "the cluster lost its scheduler" in said


def test_the_dask_runner_starts_a_cluster_on_loopback(unbroken, scenario, out, hold):
    with started(
        *SIMKIT, "run", scenario, "--out", out, "--runner", "dask", "--jobs", 2
    ) as process:
        workers = held_workers(scenario, 2, process)
        assert listening(psutil.Process(process.pid), *workers) == {"127.0.0.1"}
        hold.unlink()
        status, said = finished(process)
    assert status == 0
    assert "Traceback" not in said
    assert not any(map(alive, workers))
    assert_same(simkit.load(out), unbroken)


def test_a_cluster_that_we_start_ends_with_the_run(scenario, out):
    def event_loops():
        return {thread for thread in threading.enumerate() if thread.name == "IO loop"}

    alone = {"processes": False, "n_workers": 0, "protocol": "tcp", "host": "127.0.0.1"}
    with distributed.Client(**alone, dashboard_address="127.0.0.1:0") as users_own:
        before = event_loops()
        assert before
        run(scenario, out, runner="dask", jobs=2, replicates=1, methods=["ivw"])
        assert event_loops() == before
        assert distributed.default_client() is users_own


def test_the_slurm_job_script(tmp_path):
    from simkit.runner.cluster import shared_keys, slurm_cluster

    profile = Slurm(
        cores=4,
        memory_gb=2,
        partition="short",
        account="lab",
        directives="--qos=low",
        prologue="module load R",
    )
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    with shared_keys(tmp_path) as keys, slurm_cluster(profile, tmp_path, keys) as cluster:
        script = cluster.job_script()
        assert listening(psutil.Process()) == {"127.0.0.1"}
        with pytest.raises(OSError):
            distributed.Client(cluster.scheduler_address.replace("tls:", "tcp:"), timeout=1)
    assert signal.getsignal(signal.SIGINT) is on_ctrl_c
    assert not list(tmp_path.glob(".keys-*"))
    for line in "-p short", "-A lab", "--cpus-per-task=4", "--mem=8G", "-t 01:00:00", "--qos=low":
        assert f"#SBATCH {line}\n" in script
    assert script.index("module load R") < script.index(sys.executable)
    for words in "tls://127.0.0.1:", "--host 127.0.0.1", "--nthreads 4", "--tls-key", "--nodelist=":
        assert words in script


@pytest.mark.skipif("SIMKIT_TEST_RUNNER" not in os.environ, reason="no Slurm profile is given")
def test_slurm_replaces_a_job_that_ends(unbroken, scenario, out, hold):
    profile = os.environ["SIMKIT_TEST_RUNNER"]
    with started(
        *SIMKIT, "run", scenario, "--out", out, "--runner", profile, "--jobs", 1
    ) as process:
        [worker] = held_workers(scenario, 1, process)
        assert listening(psutil.Process(process.pid), worker.parent()) == {"127.0.0.1"}
        subprocess.run(["scancel", worker.environ()["SLURM_JOB_ID"]], check=True)
        wait_for(lambda: not alive(worker))
        scenario.with_name(f"held-{worker.pid}").unlink()
        [replacement] = held_workers(scenario, 1, process)
        job = replacement.parent()
        hold.unlink()
        status, said = finished(process)
    assert status == 0
    assert "Traceback" not in said
    assert_same(simkit.load(out), unbroken)
    wait_for(lambda: not alive(job))
