"""Which fits are not yet stored, and how they are cut into batches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simkit.engines.contract import Cell, Engine
from simkit.results.store import FitStore
from simkit.runner.batch import Batch, Task
from simkit.runner.study import Study
from simkit.support.errors import InputError

MAX_FITS = 20_000_000


@dataclass(frozen=True)
class Shard:
    """One of `count` equal parts of a run, from 1."""

    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str | None) -> "Shard":
        number, _, count = (text or "1/1").partition("/")
        if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
            raise InputError(f"--shard {text}: write I/N with I from 1 to N, such as 2/8")
        return cls(int(number), int(count))


@dataclass
class Plan:
    studies: Sequence[Study]
    n_fits: int = 0
    n_stored: int = 0
    tasks: dict[Engine[Any], list[Task]] = field(default_factory=dict)

    def batches(self, store: Path, jobs: int) -> list[Batch]:
        plugins = list({file: None for study in self.studies for file in study.catalog.files})
        timeout_s = _timeout(self.studies)
        batches = []
        for engine, tasks in self.tasks.items():
            size = min(
                map(engine.batch_size, {task.key: task.cell.design for task in tasks}.values())
            )
            # A multiple of the workers, so that none stands idle at the end.
            count = min(len(tasks), jobs * math.ceil(len(tasks) / size / jobs))
            for part in range(count):
                some = tasks[part * len(tasks) // count : (part + 1) * len(tasks) // count]
                batches.append(Batch(engine, some, store, timeout_s, plugins))
        return batches


def plan(studies: Sequence[Study], store: FitStore, shard: Shard) -> Plan:
    """The missing fits of all the studies. One that several of them share is planned once."""
    asked = sum(len(s.entries) * setting.replicates for s in studies for setting in s.settings)
    if asked > MAX_FITS:
        raise InputError(
            f"{asked:,} fits are over the limit of {MAX_FITS:,} for one run. "
            "Lower replicates, or split the grid"
        )
    wanted = [
        (study, setting, {setting.fit_key(entry): entry for entry in study.entries})
        for study in studies
        for setting in study.settings
    ]
    finished = store.finished({key for *_, fits in wanted for key in fits}, _timeout(studies))
    engines = {engine: engine for engine in (study.engine for study in studies)}
    cells: dict[tuple[int, str], tuple[Engine[Any], Task]] = {}
    for study, setting, fits in wanted:
        for replicate in range(setting.replicates):
            if (replicate, setting.key) not in cells:
                task = Task(Cell(setting.design, replicate, study.scenario.seed), setting.key, {})
                cells[replicate, setting.key] = engines[study.engine], task
            cells[replicate, setting.key][1].fits.update(fits)

    # A replicate's settings stand together, since they share draws, and so products.
    ordered = sorted(cells.values(), key=lambda cell: cell[1].cell.replicate)
    first, last = (len(ordered) * n // shard.count for n in (shard.number - 1, shard.number))
    result = Plan(studies)
    for engine, task in ordered[first:last]:
        stored = [key for key in task.fits if task.cell.replicate in finished.get(key, ())]
        result.n_fits += len(task.fits)
        result.n_stored += len(stored)
        for key in stored:
            del task.fits[key]
        if task.fits:
            result.tasks.setdefault(engine, []).append(task)
    return result


def _timeout(studies: Sequence[Study]) -> float:
    return max(study.scenario.timeout_s for study in studies)
