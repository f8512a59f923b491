"""What is handed to a worker."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simkit.engines.contract import Cell, Engine
from simkit.plugins.files import PluginFile
from simkit.runner.study import Entry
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

    def __len__(self) -> int:
        return sum(len(task.fits) for task in self.tasks)

    def only(self, wanted: set[tuple[str, int]]) -> "Batch":
        """The same batch, with just the fits of these keys and replicates."""
        tasks = [
            replace(
                task,
                fits={k: e for k, e in task.fits.items() if (k, task.cell.replicate) in wanted},
            )
            for task in self.tasks
        ]
        return replace(self, tasks=[task for task in tasks if task.fits])
