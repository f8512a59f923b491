"""Methods that hang, crash and exit, each for real."""

import os
import shutil
from contextlib import suppress

import psutil
import pytest

from simkit.results.store import FitStore
from simkit.runner.plan import Shard, plan
from simkit.runner.processes import THREADS, Workers
from simkit.runner.study import load_study
from simkit.runner.supervisor import run_batch
from simkit.support.errors import RunError
from tests.runner.runs import SIMKIT, alive, finished, missing, run, started, wait_for
from tests.tiny import tiny_scenario

FAULTY = """
import ctypes, os, resource, signal, subprocess, sys
from pathlib import Path

import simkit

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
HERE = Path(__file__).parent

@simkit.method("hangs")
def hangs(data: simkit.Instruments):
    (HERE / "child").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
    while True:
        pass

@simkit.method("hangs-natively")
def hangs_natively(data: simkit.Instruments):
    ctypes.PyDLL(None).sleep(600)  # and holds the interpreter's lock

@simkit.method("segfaults")
def segfaults(data: simkit.Instruments):
    ctypes.string_at(0)

@simkit.method("exits")
def exits(data: simkit.Instruments):
    os._exit(3)

@simkit.method("is-killed")
def is_killed(data: simkit.Instruments):
    os.kill(os.getpid(), signal.SIGKILL)  # as the kernel does when memory runs out

@simkit.method("is-unlucky")
def is_unlucky(data: simkit.Instruments):
    if not (HERE / "once").exists():
        (HERE / "once").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    print("noise", file=sys.stderr)
    threads = os.environ["OPENBLAS_NUM_THREADS"] + os.environ["OMP_NUM_THREADS"]
    return simkit.Estimate(estimate=1.0, se=1.0, threads=threads)

@simkit.method("raises")
def raises(data: simkit.Instruments):
    raise OSError("no file \\udcff")

@simkit.method("declines")
def declines(data: simkit.Instruments):
    raise simkit.Skip("not today")
"""
EXPECTED = {
    "hangs": ("timeout", "hangs was stopped after 3 s"),
    "hangs-natively": ("timeout", "hangs-natively was stopped after 3 s"),
    "segfaults": ("failed", "segfaults crashed (Segmentation fault"),
    "exits": ("failed", "exits ended its process with exit status 3"),
    "is-killed": ("failed", "is-killed was killed (SIGKILL)"),
    "is-unlucky": ("ok", ""),
    "raises": ("failed", "OSError: no file"),
    "declines": ("skipped", "not today"),
    "ivw": ("ok", ""),
}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    (folder / "faulty.py").write_text(FAULTY)
    scenario = tiny_scenario(
        folder, replicates=1, methods=list(EXPECTED), plugins=["faulty.py"], timeout_s=3
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in THREADS:
            patch.delenv(name, raising=False)
        patch.setenv("OMP_NUM_THREADS", "2")
        return scenario, run(scenario, folder / "out")


@pytest.mark.parametrize("method", EXPECTED)
def test_each_fault_is_its_own_row(faulty, method):
    row = faulty[1].results.set_index("method").loc[method]
    status, message = EXPECTED[method]
    assert row["status"] == status
    assert row["message"].startswith(message)
    assert row["n_instruments"] > 0
    assert row.isna()["estimate"] == (status != "ok")
    if method in ("hangs", "hangs-natively", "segfaults"):
        assert "faulty.py" in row["traceback"]


def test_other_rows_are_intact(faulty, unbroken):
    found, expected = (
        each.results.query("method == 'ivw'").iloc[0] for each in (faulty[1], unbroken)
    )
    assert (
        found[["estimate", "se", "seed"]].tolist() == expected[["estimate", "se", "seed"]].tolist()
    )


def test_a_worker_has_one_blas_thread_unless_told_otherwise(faulty):
    assert faulty[1].results["threads"].dropna().tolist() == ["12"]


def test_what_a_hung_method_started_ends_with_it(faulty):
    pid = int(faulty[0].with_name("child").read_text())
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(pid)
        wait_for(lambda: not alive(child))


def test_failures_are_shown_again_on_the_next_run(faulty):
    scenario, first = faulty
    with started(*SIMKIT, "run", scenario, "--out", first.folder) as again:
        status, said = finished(again)
    assert status == 0
    assert "9 already stored" in said
    assert all(message in said for _, message in EXPECTED.values())
    assert f"replicate 0, seed {first.results['seed'][0]}" in said


def test_failures_are_retried_once_the_method_or_its_time_changes(faulty, tmp_path):
    folder = shutil.copytree(faulty[0].parent, tmp_path / "copy")
    scenario, out = folder / "tiny.yaml", folder / "out"
    assert missing(scenario, out) == 0
    assert missing(scenario, out, set={"timeout_s": 4}) == 2
    (folder / "faulty.py").write_text(FAULTY + "# mended\n")
    assert missing(scenario, out) == len(EXPECTED) - 1


SOMETIMES = """
import os, simkit

@simkit.method("sometimes")
def sometimes(data: simkit.Instruments):
    if data.beta_outcome.sum() == {fatal!r}:
        os._exit(1)
    return simkit.Estimate(estimate=data.beta_outcome.sum(), se=1.0)
"""


def test_a_method_that_dies_on_one_replicate_keeps_its_others(unbroken, scenario, done):
    sums = unbroken.results.query("method == 'untidy'")["sum_outcome"].tolist()
    plugin = scenario.with_name("sometimes.py")
    plugin.write_text(SOMETIMES.format(fatal=sums[1]))
    rows = run(scenario, done, plugins=[plugin]).results.query("method == 'sometimes'")
    assert rows["status"].tolist() == ["ok", "failed", *["ok"] * 6]
    assert rows["estimate"].dropna().tolist() == [sums[0], *sums[2:]]


def test_genotypes_that_change_during_a_run_stop_it(scenario, out):
    [batch] = plan([load_study(scenario)], FitStore(out), Shard()).batches(out, 1)
    with scenario.with_suffix(".bed").open("r+b") as bed:
        os.pwrite(bed.fileno(), b"\xff" * 8, 100)
    workers = Workers()
    with pytest.raises(RunError, match="changed during the run"):
        run_batch(batch.parcel(), workers, lambda: None)
    workers.stop()
    assert FitStore(out).file_names() == []
