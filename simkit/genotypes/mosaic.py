"""Growing a small real panel into more people, or a longer genome, with the same LD."""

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


def write_copies(prefix: Path, original: Panel, copies: int) -> None:
    """Repeat the chromosomes. Each copy is dealt anew within populations, which unlinks them."""
    variants, population = original.variants, original.population
    renamed = (
        variants.assign(**{key: f"copy{n}_" + variants[key] for key in ("chromosome", "snp")})
        for n in range(2, copies + 1)
    )

    def calls() -> Iterator[Calls]:
        places = np.argsort(np.argsort(population, kind="stable"))
        for number in range(copies):
            lots = stream("copy", number).random(len(population))
            donor = np.lexsort((lots, population))[places]
            for snps in tiles(np.arange(original.n_snps), len(population)):
                yield original.calls(snps).take(donor, axis=1)

    write_fileset(prefix, pd.concat([variants, *renamed]), original.people, calls())
    write_populations(prefix, population)
