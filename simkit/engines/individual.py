"""The `individual` engine: traits for the panel's people, and both GWAS on them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha1
from typing import Any, ClassVar

import numpy as np

from simkit.designs.mr import MRDesign
from simkit.engines.contract import Cell, Engine, Needs, Replicate
from simkit.engines.simulated_pair import Measured, SimulatedPair
from simkit.genotypes.ld import correlations, ld_scores
from simkit.genotypes.panel import Panel
from simkit.genotypes.sources import (
    open_panel,
    panel_bytes_to_build,
    panel_fingerprint,
    panel_shape,
)
from simkit.genotypes.synthetic import Recipe
from simkit.gwas.association import associate
from simkit.support.arrays import Floats, Names
from simkit.support.errors import InputError
from simkit.support.selection import Selection
from simkit.views import GenomeWide, Individuals, Instruments


@dataclass(frozen=True)
class IndividualEngine(Engine[MRDesign]):
    name: ClassVar[str] = "individual"
    views = (Instruments, GenomeWide, Individuals)

    @cached_property
    def panel(self) -> Panel:
        return open_panel(self.genotypes)

    @cached_property
    def _shape(self) -> Recipe:
        return panel_shape(self.genotypes)

    @cached_property
    def _fingerprint(self) -> str:
        return panel_fingerprint(self.genotypes)

    def check(self, design: MRDesign) -> None:
        needed = design.studies[1].stop
        if needed > self._shape.n_people:
            source = "name" if self.genotypes.name else "path"
            raise InputError(
                f"n_exposure + n_outcome − n_overlap is {needed:,} people, but the panel holds "
                f"{self._shape.n_people:,}. Lower them, or grow the panel into a cohort of mosaics "
                f"with  genotypes: {{{source}: {self.genotypes}, people: {needed}}}  or "
                f"--set genotypes.people={needed}"
            )
        design.check_snps(self._shape.n_snps)

    def fingerprint(self, design: MRDesign) -> str:
        return self._fingerprint

    def prepare(self, designs: Sequence[MRDesign], selections: Sequence[Selection]) -> None:
        for design in designs:
            design.check_snps(self.panel.n_snps)
        ld_scores(self.panel)

    def describe(self) -> dict[str, Any]:
        name = self.genotypes.name or self.genotypes.path.name  # type: ignore[union-attr]
        return {"name": name, "people": self.panel.n_people, "snps": self.panel.n_snps}

    def batch_size(self, design: MRDesign) -> int:
        return 64 if self._bytes_per_cell(design) < 8e6 else 32

    def needs(self, design: MRDesign) -> Needs:
        memory = self.batch_size(design) * self._bytes_per_cell(design)
        return Needs(memory_per_worker=memory, cache=panel_bytes_to_build(self.genotypes))

    def _bytes_per_cell(self, design: MRDesign) -> int:
        return 24 * self._shape.n_snps + 32 * (design.n_exposure + design.n_outcome)

    def ld(self, design: MRDesign, snps: Names) -> Floats:
        return correlations(self.panel, snps)

    def simulate(self, cells: Sequence[Cell[MRDesign]]) -> Iterator[Replicate]:
        effects, noise, people, polygenic = [], [], [], []
        for cell in cells:
            design = cell.design
            drawn = design.effects(self.panel.n_snps, cell.stream)
            effects += [np.float32(total) for total in design.total_effects(drawn)]
            both = design.noise(design.studies[1].stop, cell.stream)
            noise += [
                row[who.start : who.stop].copy()
                for row, who in zip(both, design.studies, strict=True)
            ]
            people += design.studies
            polygenic.append(drawn.polygenic)

        genetic = _batched(self.panel.genetic_values, people, effects)
        traits = [values() + own for values, own in zip(genetic, noise, strict=True)]
        gwas = _batched(partial(associate, self.panel), people, traits)

        def measured(at: int) -> Measured:
            return Measured(people[at], effects[at], genetic[at](), traits[at], gwas[at])

        for at, cell in enumerate(cells):
            pair = measured(2 * at), measured(2 * at + 1)
            yield SimulatedPair(self.panel, cell.design, *pair, polygenic[at])


def _batched(
    product: Callable[[range, Floats], Any], people: list[range], columns: list[Floats]
) -> list[Callable[[], Any]]:
    """Take all columns on the same people through `product` together, and equal ones once.

    Settings share their draws, so a sweep over the outcome's parameters repeats the exposure.
    """
    keys = [sha1(column.data, usedforsecurity=False).digest() for column in columns]
    results = {}
    for who in dict.fromkeys(people):
        distinct = {key: c for key, c, own in zip(keys, columns, people, strict=True) if own == who}
        together = product(who, np.array(list(distinct.values())))
        results |= {
            (who, key): partial(together.__getitem__, at) for at, key in enumerate(distinct)
        }
    return [results[which] for which in zip(people, keys, strict=True)]
