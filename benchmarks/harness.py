"""Timing side by side. Each module of this folder has a `measure()` that yields `Timing` rows."""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import psutil


@dataclass(frozen=True)
class Timing:
    task: str
    size: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    """None if there is no peer, or it is not installed."""
    note: str = ""


def cpu_now() -> float:
    """CPU seconds so far, of this process and of the children that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def cpu_seconds(call: Callable[[], object], *, warm_up: bool = True, budget: float = 0.3) -> float:
    """The mean CPU time of `call`, repeated until `budget` seconds are spent."""
    if warm_up:
        call()
    start, calls, spent = cpu_now(), 0, 0.0
    while not calls or spent < budget:
        repeats = max(1, calls // 2)
        for _ in range(repeats):
            call()
        calls += repeats
        spent = cpu_now() - start
    return spent / calls


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def empty_cache() -> Iterator[Path]:
    """A scratch folder, in which simkit keeps its cache meanwhile."""
    with scratch_folder() as folder, patch.dict(os.environ, SIMKIT_CACHE=str(folder / "cache")):
        yield folder


def r_seconds(setup: str, call: str, *, budget: float = 0.3) -> float | None:
    """The mean CPU time of an R call after `setup`, or None if R or a package is missing."""
    script = f"""{setup}
        now <- function() sum(proc.time()[1:2])
        start <- now(); calls <- 0
        repeat {{ {call}; calls <- calls + 1; if (now() - start >= {budget}) break }}
        cat("\\n", (now() - start) / calls)"""
    try:
        done = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True)
    except FileNotFoundError:
        return None
    if done.returncode and "there is no package called" in done.stderr:
        return None
    if done.returncode:
        raise RuntimeError(done.stderr)
    return float(done.stdout.split()[-1])


def show(timings: Iterable[Timing]) -> None:
    """Print a Markdown table, a row as soon as it is measured."""
    print("| Task | Size | simkit, s | Peer | Peer, s | Ratio | Note |\n" + "|---" * 7 + "|")
    for row in timings:
        peer, ratio = "", ""
        if row.peer_seconds is not None:
            times = row.peer_seconds / row.seconds
            peer, ratio = f"{row.peer_seconds:.3g}", f"{times:,.{int(times < 10)}f}x"
        elif row.peer:
            peer = "not run"
        cells = row.task, row.size, f"{row.seconds:.3g}", row.peer, peer, ratio, row.note
        print(f"| {' | '.join(cells)} |", flush=True)


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    private_gb: float
    """The peak of all processes together, without mapped files."""
    total_gb: float
    """The same with mapped files, each page counted once."""


def simkit_usage(*arguments: object, cache: str | None = None, memory: bool = False) -> Usage:
    """What a `simkit` command takes. Watching its `memory` (on Linux) slows it a little."""
    environment = os.environ | ({"SIMKIT_CACHE": cache} if cache else {})
    command = [sys.executable, "-m", "simkit", *map(str, arguments)]
    private = total = 0
    start, cpu = time.perf_counter(), cpu_now()
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, env=environment, stdout=output, stderr=output)
        while memory and process.poll() is None:
            with suppress(psutil.Error, OSError):
                family = [process, *process.children(recursive=True)]
                sizes = "".join(Path(f"/proc/{p.pid}/smaps_rollup").read_text() for p in family)
                private = max(private, sum(map(int, re.findall(r"Pss_Anon: +(\d+)", sizes))))
                total = max(total, sum(map(int, re.findall(r"Pss: +(\d+)", sizes))))
            time.sleep(0.2)
        if process.wait():
            output.seek(0)
            raise RuntimeError(output.read().decode())
    return Usage(time.perf_counter() - start, cpu_now() - cpu, private * 1.024e-6, total * 1.024e-6)
