"""Which fits are not yet stored, and how they are cut into batches."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from simkit.designs.contract import Design
from simkit.engines.contract import Cell, Engine
from simkit.results.store import FitStore
from simkit.runner.batch import Batch, Task
from simkit.runner.study import Entry, Setting, Study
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
    """The fits of some studies, or of one shard of them, and those that are still to do."""

    studies: Sequence[Study]
    collected: bool = True
    """Whether it is the whole run, and so ends in tables."""
    n_fits: int = 0
    n_stored: int = 0
    tasks: dict[Engine[Any], list[Task]] = field(default_factory=dict, repr=False)

    def designs(self, engine: Engine[Any]) -> list[Design]:
        """The settings that have work left."""
        return list({task.key: task.cell.design for task in self.tasks[engine]}.values())

    def batches(self, store: Path, jobs: int) -> Iterator[Batch]:
        plugins = list({file: None for study in self.studies for file in study.catalog.files})
        timeout_s = _timeout(self.studies)
        for engine, tasks in self.tasks.items():
            size = min(map(engine.batch_size, self.designs(engine)))
            # A multiple of the workers, so that none stands idle at the end.
            count = min(len(tasks), jobs * math.ceil(len(tasks) / size / jobs))
            for part in range(count):
                some = tasks[part * len(tasks) // count : (part + 1) * len(tasks) // count]
                fingerprints = {task.key: self.fingerprints[task.key] for task in some}
                yield Batch(engine, some, store, timeout_s, plugins, fingerprints)

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return {
            s.key: study.engine.fingerprint(s.design)
            for study in self.studies
            for s in study.settings
        }


def plan(studies: Sequence[Study], store: FitStore, shard: Shard) -> Plan:
    """The missing fits of all the studies. One that several of them share is planned once."""
    asked = sum(len(s.entries) * setting.replicates for s in studies for setting in s.settings)
    if asked > MAX_FITS:
        raise InputError(
            f"{asked:,} fits are over the limit of {MAX_FITS:,} for one run. "
            "Lower replicates, or split the grid"
        )
    wanted: dict[str, int] = {}
    settings: dict[str, tuple[Study, Setting, dict[str, Entry]]] = {}
    for study in studies:
        for setting in study.settings:
            fits = {setting.fit_key(entry): entry for entry in study.entries}
            settings.setdefault(setting.key, (study, setting, {}))[2].update(fits)
            wanted |= {key: max(wanted.get(key, 0), setting.replicates) for key in fits}
    finished = store.finished(wanted, _timeout(studies))

    # A replicate's settings stand together, since they share draws, and so products. A shard is
    # a run of these cells, stored or not, so shards that start at different times still agree.
    counts = {name: max(map(wanted.__getitem__, each[2])) for name, each in settings.items()}
    cells = ((r, name) for r in range(max(counts.values())) for name in counts if r < counts[name])
    ends = (sum(counts.values()) * n // shard.count for n in (shard.number - 1, shard.number))
    result = Plan(studies, collected=shard.count == 1)
    for replicate, name in islice(cells, *ends):
        study, setting, fits = settings[name]
        keys = [key for key in fits if replicate < wanted[key]]
        missing = {key: fits[key] for key in keys if replicate not in finished.get(key, ())}
        result.n_fits += len(keys)
        result.n_stored += len(keys) - len(missing)
        if missing:
            cell = Cell(setting.design, replicate, study.scenario.seed)
            result.tasks.setdefault(study.engine, []).append(Task(cell, name, missing))
    return result


def _timeout(studies: Sequence[Study]) -> float:
    return max(study.scenario.timeout_s for study in studies)
