"""A finished run."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from simkit.results.manifest import Manifest


@dataclass(frozen=True, eq=False)
class Run:
    """The tables of a run, whose columns ``docs/results.md`` lists."""

    folder: Path
    manifest: Manifest = field(repr=False)
    results: pd.DataFrame = field(repr=False)
    """A row for each setting, replicate and method (and gene)."""
    summary: pd.DataFrame = field(repr=False)
    """A row for each setting, method and metric."""

    @property
    def many_traits(self) -> bool:
        """Whether its replicates are pairs of traits."""
        return "negative_control" in self.results

    @property
    def unit(self) -> str:
        """What to call its replicates."""
        return "pairs of traits" if self.many_traits else "replicates"
