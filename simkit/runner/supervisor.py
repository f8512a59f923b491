"""Running a batch in a worker process, so that a fit that hangs or dies costs only its row."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import Any

import cloudpickle

from simkit.results.store import FitStore
from simkit.runner.batch import Batch
from simkit.support.errors import RunError

SAVE_EVERY_S = 5
THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Stopped(Exception):
    """The run was stopped, and its workers with it."""


class Worker:
    """A `simkit.runner.worker` process, at the head of a process group of its own."""

    def __init__(self) -> None:
        self.channel, theirs = Pipe()
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            # -P keeps the working folder off the path, where a plugin could shadow a module.
            [sys.executable, "-P", "-m", "simkit.runner.worker", str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self.errors,
            pass_fds=[theirs.fileno()],
            env=dict.fromkeys(THREADS, "1") | dict(os.environ),
            start_new_session=True,
        )
        theirs.close()

    def messages(self, batch: Batch) -> Iterator[tuple[str, Any]]:
        """What the worker says of a batch. This ends early if the worker dies."""
        request = pickle.dumps((sys.path, batch.plugins, cloudpickle.dumps(batch)))
        with suppress(EOFError, ConnectionError):
            self.channel.send_bytes(request)
            while True:
                # A process that a plugin forked may hold the channel open past the worker's end.
                if self.channel.poll(1):
                    yield self.channel.recv()
                elif self.process.poll() is not None:
                    return

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def post_mortem(self) -> tuple[str, str]:
        """How the worker ended, and what it wrote last."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.kill()
        self.errors.seek(0)
        words, code = self.errors.read().decode(errors="replace"), self.process.returncode
        if "Timeout (" in words:
            return "timeout", words
        if code == -signal.SIGKILL:
            return "was killed (SIGKILL), most likely for lack of memory", words
        if code < 0:
            return f"crashed ({signal.Signals(-code).name})", words
        return f"ended its process with exit status {code}", words


class Workers:
    """The workers of this process. They outlive a batch, and keep what they have compiled."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.idle: list[Worker] = []
        self.all: set[Worker] = set()
        self.stopped = False

    def start(self, count: int) -> None:
        with self.lock:
            self.stopped = False
            self.idle += [Worker() for _ in range(count - len(self.idle))]
            self.all.update(self.idle)

    @contextmanager
    def borrowed(self) -> Iterator[Worker]:
        with self.lock:
            if self.stopped:
                raise Stopped
            worker = self.idle.pop() if self.idle else Worker()
            self.all.add(worker)
        try:
            yield worker
        except BaseException:
            worker.kill()
            raise
        finally:
            with self.lock:
                if worker.process.returncode is None and not self.stopped:
                    self.idle.append(worker)
                else:
                    self.all.discard(worker)

    def stop(self) -> None:
        with self.lock:
            self.stopped = True
            for worker in self.all:
                worker.kill()
            self.idle, self.all = [], set()


def run_batch(batch: Batch, workers: Workers, tick: Callable[[], None]) -> None:
    """Store a row for each of the batch's fits, calling `tick` after each."""
    store, unsaved, saved_at = FitStore(batch.store), [], time.monotonic()
    try:
        for fit in _fits(batch, workers):
            unsaved.append(fit)
            tick()
            if time.monotonic() - saved_at > SAVE_EVERY_S:
                store.add(unsaved)
                unsaved, saved_at = [], time.monotonic()
    finally:
        store.add(unsaved)


def _fits(batch: Batch, workers: Workers) -> Iterator[dict[str, Any]]:
    """Each fit's columns, with a new worker after each death."""
    names = {(k, t.cell.replicate): e.method.name for t in batch.tasks for k, e in t.fits.items()}
    left = set(names)
    suspects: set[str | None] = set()
    while left:
        # Methods that have killed a worker go last, so that the others are simulated for once.
        now = {fit for fit in left if names[fit] not in suspects} or set(left)
        with workers.borrowed() as worker:
            began: dict[str, Any] = {}
            for kind, content in worker.messages(batch.only(now)):
                if kind == "began":
                    began = content
                elif kind == "ended":
                    left.remove((began["key"], began["replicate"]))
                    yield began | content
                    began = {}
                elif kind == "error":
                    raise content
                else:
                    break
            else:
                how, words = worker.post_mortem()
                if workers.stopped:
                    raise Stopped
                name = names[began["key"], began["replicate"]] if began else None
                # The first death may be bad luck, such as another program's hunger for memory.
                if name in suspects or how == "timeout":
                    if name is None:
                        raise RunError(f"a worker {how} twice while it made data.\n{words}".strip())
                    left.remove((began["key"], began["replicate"]))
                    yield began | _death(name, how, words, batch.timeout_s)
                suspects.add(name)


def _death(name: str, how: str, words: str, timeout_s: float) -> dict[str, Any]:
    lines = [line for line in words.splitlines() if line.startswith("  File")]
    own = [line for line in lines if not any(p in line for p in ("simkit/runner/", "<frozen "))]
    theirs = [line for line in own if "multiprocessing/" not in line and "threading.py" not in line]
    where = {"traceback": "\n".join(["Stack (most recent call first):", *theirs])} if theirs else {}
    if how == "timeout":
        message = f"{name} was stopped after {timeout_s:g} s; timeout_s sets this limit"
        return {"status": "timeout", "message": message, "seconds": timeout_s} | where
    return {"status": "failed", "message": f"{name} {how}", "seconds": float("nan")} | where


_resident = Workers()
atexit.register(_resident.stop)


def run_batch_remotely(batch: Batch) -> int:
    """`run_batch` for a cluster's worker, which keeps a worker process of its own."""
    run_batch(batch, _resident, lambda: None)
    return len(batch)
