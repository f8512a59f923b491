"""The process in which replicates are made and fitted. It may be killed at any moment."""

import faulthandler
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any

from simkit.engines.contract import Replicate
from simkit.results.kept import Kept
from simkit.runner.batch import Batch, Task
from simkit.runner.clock import Clock
from simkit.runner.fitting import fit, skipped
from simkit.runner.study import Entry
from simkit.runner.supervisor import FitId
from simkit.support.errors import InputError, RunError, Skip
from simkit.support.selection import Selection
from simkit.views import Individuals, Instruments, View

Send = Callable[[tuple[str, Any]], None]
IDLE_S = 900
"""A worker that is given nothing for so long ends: on a cluster, its run may have been killed."""


class Simulation:
    """A batch's replicates, which are made only once a fit needs more than the store holds."""

    def __init__(self, batch: Batch, clock: Clock) -> None:
        self.batch, self.clock = batch, clock
        self.made: Iterator[Replicate] | None = None
        self.place = 0
        """That in the batch of the replicate which `made` gives next."""

    def replicate(self, task: Task) -> Replicate:
        place = self.batch.tasks.index(task)
        with self.clock.paused():
            if self.made is None:
                rest, self.place = self.batch.tasks[place:], place
                self._check_inputs(rest)
                self.made = self.batch.engine.simulate([each.cell for each in rest])
            passed_over, self.place = place - self.place, place + 1
            return next(islice(self.made, passed_over, None))

    def _check_inputs(self, tasks: list[Task]) -> None:
        for key, design in {task.key: task.cell.design for task in tasks}.items():
            if self.batch.engine.fingerprint(design) != self.batch.fingerprints[key]:
                raise RunError(
                    "the genotypes, the GWAS files or simkit itself changed during the run, or "
                    "differ between nodes. Run the command again"
                )


class CellData:
    """One cell's views and truth, from the store where it has them."""

    def __init__(self, task: Task, simulation: Simulation) -> None:
        self.task, self.simulation = task, simulation
        self.kept = Kept(simulation.batch.store, task.key, task.cell.replicate)
        known: Any = self.replicate if self.kept.facts is None else self.kept
        self.facts, self.truth = known.facts, known.truth
        self.instruments: dict[Selection, Instruments] = {}

    @cached_property
    def replicate(self) -> Replicate:
        return self.simulation.replicate(self.task)

    def view(self, entry: Entry) -> View:
        kind, selection = entry.method.view, entry.selection
        if kind is Instruments:
            return self._instruments(selection)
        view = self.replicate.view(kind, selection)
        if kind is Individuals:
            # They are clumped by now, and a summary method added later then needs no new GWAS.
            with suppress(Skip):
                self._instruments(selection)
        return view

    def _instruments(self, selection: Selection) -> Instruments:
        if selection not in self.instruments:
            self.instruments[selection] = self.kept.instruments(
                selection,
                lambda: self.replicate.view(Instruments, selection),
                partial(self.simulation.batch.engine.ld, self.task.cell.design),
            )
        return self.instruments[selection]


def work(batch: Batch, clock: Clock, send: Send) -> None:
    simulation = Simulation(batch, clock)
    for task in batch.tasks:
        _fit_cell(CellData(task, simulation), clock, send)
        # Views refer back to their replicate, and the collector does not see how large they are.
        gc.collect(1)


def _fit_cell(data: CellData, clock: Clock, send: Send) -> None:
    """Tell of each fit before and after, so that a death can be laid to it."""
    task = data.task
    known = {"replicate": task.cell.replicate, "seed": task.seed, "truth": data.truth.effect}
    for key, entry in task.fits.items():
        columns = data.facts | known | {"key": key}
        try:
            view = data.view(entry)
        except Skip as reason:
            send(("began", columns))
            send(("ended", skipped(reason) | {"seconds": 0.0}))
            continue
        send(("began", columns | view.facts))
        with clock.running(data.simulation.batch.timeout_s):
            outcome = fit(entry.method, view, entry.options, task.seed, data.truth)
        send(("ended", outcome | {"seconds": clock.seconds}))
    data.kept.save(data.facts, data.truth)


def serve(channel: Connection, last_words: int) -> None:
    """Take batches until the supervisor is gone."""
    requests: queue.SimpleQueue[tuple[bytes, set[FitId]]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(channel.recv())
        finally:
            os.killpg(0, signal.SIGKILL)

    threading.Thread(target=listen, daemon=True).start()
    faulthandler.enable(last_words, all_threads=False)
    clock = Clock(last_words)
    while True:
        content, wanted = requests.get(timeout=IDLE_S)
        try:
            work(_unpacked(content).only(wanted), clock, channel.send)
            channel.send(("done", None))
        except (InputError, RunError, OSError) as error:
            channel.send(("error", error))
        except Exception:
            channel.send(("error", RunError(f"making the data failed:\n{traceback.format_exc()}")))
        gc.collect()


def _unpacked(content: bytes) -> Batch:
    path, cache, plugins, batch = pickle.loads(content)
    sys.path += [folder for folder in path if folder not in sys.path]
    os.environ["SIMKIT_CACHE"] = str(cache)
    for plugin in plugins:
        plugin.load()
    return pickle.loads(batch)


if __name__ == "__main__":
    # What plugins print goes nowhere; standard error stays with the supervisor until now.
    errors = os.dup(2)
    os.dup2(1, 2)
    # A program that a plugin starts must not hold the channel open.
    os.set_inheritable(int(sys.argv[1]), False)
    # What the libraries made as they loaded is no garbage, and is not searched again.
    gc.freeze()
    # Rare collections leave a replicate young, where the cheap one after each cell finds it.
    gc.set_threshold(100_000)
    serve(Connection(int(sys.argv[1])), errors)
