"""Running tiny studies, in this process and as a user would."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pandas as pd
import psutil

import simkit
from simkit.runner.study import load_study
from simkit.scenario.overrides import Overrides
from simkit.tasks.run import Execution, compute, publish
from tests.tiny import tiny_scenario

SIMKIT = [sys.executable, "-P", "-m", "simkit"]
METHODS = ["ivw", "weighted-median", "tsls", {"name": "untidy", "seen": []}]
N_FITS = 2 * 4 * len(METHODS)
PATIENCE_S = 300

UNTIDY = '''
import itertools, os, queue, time
from contextlib import suppress
from pathlib import Path

import numpy as np
import simkit

HOLD, CALLS = Path(__file__).with_name("hold"), itertools.count()


@simkit.method("untidy")
def untidy(data: simkit.Instruments, *, seen: list = ()):
    """Does all that a method should not, and stands still while a test holds it."""
    if next(CALLS) and HOLD.exists():
        HOLD.with_name(f"held-{os.getpid()}").touch()
        while HOLD.exists():
            time.sleep(0.02)
    seen.append(1)
    with suppress(ValueError):
        data.beta_outcome[:] = 0
    return simkit.Estimate(
        estimate=np.random.normal(),
        se=1.0,
        n_seen=len(seen),
        sum_outcome=data.beta_outcome.sum(),
        a_name=next(iter(set(data.snp))),
        standard_queue=hasattr(queue, "SimpleQueue"),
    )
'''


def write_study(folder):
    """Two settings of four replicates, with a plugin that is named like a standard module."""
    (folder / "queue.py").write_text(UNTIDY)
    return tiny_scenario(folder, grid={"beta": [0, 0.2]}, methods=METHODS, plugins=["queue.py"])


def run(scenario, out, jobs=1, shard=None, runner="local", **overrides):
    """`simkit.run` without the report, which costs more than all else."""
    study = load_study(scenario, Overrides(**overrides))
    planned, store = compute([study], out, Execution(jobs, runner, shard, progress=False))
    return planned if shard else publish(study, store, out, out, report=False)


def missing(scenario, out, **options):
    """How many fits a run would compute."""
    planned = simkit.run(scenario, out=out, dry_run=True, **options)
    return planned.n_fits - planned.n_stored


def assert_same(found, expected):
    """Equal to the last bit, but for the time that fits took."""
    for tables in zip(_timeless(found), _timeless(expected), strict=True):
        pd.testing.assert_frame_equal(*tables, check_exact=True)


def _timeless(run):
    return run.results.drop(columns="seconds"), run.summary[run.summary["metric"] != "seconds"]


@contextmanager
def started(*command, env=None, **options):
    """A program at the head of a process group, as a shell would start it."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
    env = os.environ | {name: str(value) for name, value in (env or {}).items()}
    with subprocess.Popen(list(map(str, command)), env=env, process_group=0, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(process):
    """A program's exit status and all that it wrote, which is never a traceback of simkit's."""
    said, _ = process.communicate(timeout=PATIENCE_S)
    assert "simkit/cli/" not in said, said
    return process.returncode, said


def wait_for(condition, every_s=0.02):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(every_s)
    return found


def held_workers(scenario, count, run):
    """The worker processes that stand still in `untidy`, once there are so many."""

    def held():
        assert run.poll() is None, finished(run)
        marks = list(scenario.parent.glob("held-*"))
        return marks if len(marks) >= count else None

    return [psutil.Process(int(mark.name.removeprefix("held-"))) for mark in wait_for(held)]


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
