"""Worker processes: starting them, lending them out, and ending them."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import Any

THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# With a fixed hash seed, a method that loops over a set gives the same answer in every worker.
ENVIRONMENT = dict.fromkeys(THREADS, "1") | {"PYTHONHASHSEED": "0"}
TIMEOUT = "timeout"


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
            env=ENVIRONMENT | dict(os.environ),
            start_new_session=True,
        )
        theirs.close()
        self.killed = False

    def messages(self, request: object) -> Iterator[tuple[str, Any]]:
        """What the worker says to a request. This ends early if the worker dies."""
        with suppress(EOFError, OSError):
            self.channel.send(request)
            while True:
                # A process that a plugin forked may hold the channel open past the worker's end.
                if self.channel.poll(1):
                    yield self.channel.recv()
                elif self.process.poll() is not None:
                    return

    def kill(self) -> None:
        """End the worker and whatever a plugin started from it."""
        if not self.killed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.killed = True
        self.process.wait()

    def post_mortem(self) -> tuple[str, str]:
        """How the worker ended, and what it wrote last."""
        # Its channel closes a moment before its exit status is known.
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.kill()
        self.errors.seek(0)
        words, code = self.errors.read().decode(errors="replace"), self.process.returncode
        if "Timeout (" in words:
            return TIMEOUT, words
        if code == -signal.SIGKILL:
            return "was killed (SIGKILL), most likely for lack of memory", words
        if code < 0:
            return f"crashed ({signal.strsignal(-code)})", words
        return f"ended its process with exit status {code}", words

    def close(self) -> None:
        self.kill()
        self.channel.close()
        self.errors.close()


class Workers:
    """One run's workers on this machine. They outlive a batch, and keep what they compiled."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.idle: list[Worker] = []
        self.busy: set[Worker] = set()
        self.stopped = False

    def start(self, count: int) -> None:
        with self.changed:
            for _ in range(count):
                self.idle.append(Worker())

    @contextmanager
    def borrowed(self) -> Iterator[Worker]:
        with self.changed:
            if self.stopped:
                raise Stopped
            while self.idle and self.idle[-1].process.poll() is not None:
                self.idle.pop().close()
            worker = self.idle.pop() if self.idle else Worker()
            self.busy.add(worker)
        try:
            yield worker
        except BaseException:
            worker.kill()
            raise
        finally:
            with self.changed:
                self.busy.remove(worker)
                if worker.killed:
                    worker.close()
                else:
                    self.idle.append(worker)
                self.changed.notify_all()

    def stop(self) -> None:
        """End them all, and wait for their borrowers to store what is finished."""
        with self.changed:
            self.stopped = True
            for worker in self.busy:
                worker.kill()
            while self.idle:
                self.idle.pop().close()
            self.changed.wait_for(lambda: not self.busy, timeout=30)
