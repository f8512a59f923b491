"""What is handed to a worker."""

import pickle
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle

from simkit.engines.contract import Cell, Engine
from simkit.plugins.files import PluginFile
from simkit.runner.study import Entry
from simkit.runner.supervisor import FitId, Parcel
from simkit.support.files import cache_folder
from simkit.support.seeds import seed_for


@dataclass(frozen=True, eq=False)
class Task:
    """The fits that one cell still lacks, by their keys."""

    cell: Cell[Any]
    key: str
    fits: dict[str, Entry]

    @property
    def seed(self) -> int:
        """What `simkit fit --seed` needs to repeat a method's draws."""
        return seed_for(self.cell.seed, self.cell.design.name, self.cell.replicate, "fits")


@dataclass(frozen=True, eq=False)
class Batch:
    """Cells that go through the genotypes together."""

    engine: Engine[Any]
    tasks: list[Task]
    store: Path
    timeout_s: float
    plugins: list[PluginFile]
    fingerprints: dict[str, str]
    """Of the files that each task's key was made from."""

    def only(self, wanted: set[FitId]) -> "Batch":
        """The same batch, with just these fits."""
        tasks = [
            replace(
                task,
                fits={k: e for k, e in task.fits.items() if (k, task.cell.replicate) in wanted},
            )
            for task in self.tasks
        ]
        return replace(self, tasks=[task for task in tasks if task.fits])

    def parcel(self) -> Parcel:
        methods = {
            (key, task.cell.replicate): entry.method.name
            for task in self.tasks
            for key, entry in task.fits.items()
        }
        # The plugins must be loaded before what they define can be unpickled.
        content = sys.path, cache_folder(), self.plugins, cloudpickle.dumps(self)
        return Parcel(self.store, self.timeout_s, methods, pickle.dumps(content))
