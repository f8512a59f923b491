"""Running a batch in a worker process, so that a fit that hangs or dies costs only its row."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simkit.results.store import Fit, FitStore
from simkit.runner.processes import TIMEOUT, Stopped, Workers
from simkit.support.errors import RunError

SAVE_EVERY_S = 5
PLUMBING = ("simkit/runner/", "methods/contract.py", "<frozen ", "multiprocessing/", "threading.py")

FitId = tuple[str, int]
"""A fit's key and replicate."""


@dataclass(frozen=True, eq=False)
class Parcel:
    """A batch that only a worker unpickles, so that no plugin runs in a cluster's own processes."""

    store: Path
    timeout_s: float
    methods: dict[FitId, str]
    """The name of each fit's method, in the order of the cells."""
    content: bytes


def run_batch(parcel: Parcel, workers: Workers, tick: Callable[[], None]) -> None:
    """Store a row for each of the batch's fits, calling `tick` after each."""
    left = dict(parcel.methods)
    suspects: set[str | None] = set()
    size = 1
    while left:
        # Methods that have killed a worker go last. Each death loses the data made for the fits
        # behind it, so theirs go a few at a time, and more at a time while all goes well.
        now = [fit for fit in left if left[fit] not in suspects] or list(left)[:size]
        with workers.borrowed() as worker, _saving(parcel.store, tick) as save:
            began: dict[str, Any] = {}
            for kind, content in worker.messages((parcel.content, set(now))):
                if kind == "began":
                    began = content
                elif kind == "ended":
                    del left[began["key"], began["replicate"]]
                    save(began | content)
                    began = {}
                elif kind == "error":
                    raise content
                else:
                    size *= 2
                    break
            else:
                how, words = worker.post_mortem()
                if workers.stopped:
                    raise Stopped
                name = left[began["key"], began["replicate"]] if began else None
                # The first death may be bad luck, such as another program's hunger for memory.
                if name is not None and (name in suspects or how == TIMEOUT):
                    del left[began["key"], began["replicate"]]
                    save(began | _death(name, how, words, parcel.timeout_s))
                elif name in suspects:
                    raise RunError(
                        f"a worker {how}, twice, outside any method. Finished fits are kept; if "
                        f"memory is short, run again with fewer --jobs.\n{words}".strip()
                    )
                suspects.add(name)
                size = 1


@contextmanager
def _saving(folder: Path, tick: Callable[[], None]) -> Iterator[Callable[[Fit], None]]:
    """Give a function that stores fits, some seconds' worth to a file."""
    store, saved_at = FitStore(folder), time.monotonic()
    unsaved: list[Fit] = []

    def save(fit: Fit) -> None:
        nonlocal saved_at
        unsaved.append(fit)
        tick()
        if time.monotonic() - saved_at > SAVE_EVERY_S:
            store.add(unsaved)
            unsaved.clear()
            saved_at = time.monotonic()

    try:
        yield save
    finally:
        store.add(unsaved)


def _death(name: str, how: str, words: str, timeout_s: float) -> dict[str, Any]:
    frames = [line for line in words.splitlines() if line.startswith("  File")]
    theirs = [line for line in frames if not any(part in line for part in PLUMBING)]
    where = {"traceback": "\n".join(["Stack (most recent call first):", *theirs])} if theirs else {}
    if how == TIMEOUT:
        message = f"{name} was stopped after {timeout_s:g} s; timeout_s sets this limit"
        return {"status": "timeout", "message": message, "seconds": timeout_s} | where
    return {"status": "failed", "message": f"{name} {how}", "seconds": float("nan")} | where
