"""Growing a small real panel into a cohort of mosaics that keeps its LD."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import Calls, tiles, write_fileset
from simkit.genotypes.ld import WINDOW
from simkit.genotypes.panel import Panel, write_populations
from simkit.genotypes.segments import segments
from simkit.support.arrays import Integers
from simkit.support.seeds import stream


def write_mosaics(prefix: Path, donors: Panel, people: pd.DataFrame) -> None:
    """In each segment of 0.25 to 1 Mb, each new person copies a donor of their own population.

    Whole genotypes are copied, so no phase is needed. LD within a segment is the donors' own,
    and segments are independent.
    """
    population = np.resize(donors.population, len(people))
    write_fileset(prefix, donors.variants, people, _calls(donors, population))
    write_populations(prefix, population)


def _calls(donors: Panel, population: Integers) -> Iterator[Calls]:
    def candidates(start: int) -> tuple[int, int]:
        reach = donors.coordinate[start] + np.array([WINDOW // 4, WINDOW])
        return tuple(np.searchsorted(donors.coordinate, reach, "right").tolist())

    by_population = np.argsort(donors.population, kind="stable")
    sizes = np.bincount(donors.population)
    first = (np.cumsum(sizes) - sizes)[population]
    for number, segment in enumerate(segments(donors, candidates)):
        donor = by_population[first + stream("mosaic", number).integers(sizes[population])]
        for snps in tiles(np.arange(segment.start, segment.stop), len(population)):
            yield donors.calls(snps).take(donor, axis=1)
