"""The `individual` engine: traits for the panel's people, and each GWAS on them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from simkit.designs.mr import Genetics, MRDesign
from simkit.engines.contract import Cell, Needs, Replicate
from simkit.engines.on_panel import PanelEngine
from simkit.engines.people_pair import PeoplePair, Sampled
from simkit.genotypes.ld import ld_scores
from simkit.genotypes.panel import Panel
from simkit.genotypes.people import covariate_values
from simkit.genotypes.sources import panel_bytes_to_build, panel_people
from simkit.gwas.association import Gwas, associate
from simkit.gwas.components import principal_components
from simkit.support.arrays import Floats
from simkit.support.errors import InputError
from simkit.support.selection import Selection


class Adjustment(NamedTuple):
    """What a GWAS adjusts for, beside `genotypes.covariates`."""

    n_pcs: int
    for_population: bool

    @classmethod
    def of(cls, design: MRDesign) -> "Adjustment":
        return cls(design.n_pcs, design.adjust_for_population)


@dataclass(frozen=True)
class IndividualEngine(PanelEngine):
    name: ClassVar[str] = "individual"

    def check(self, design: MRDesign) -> None:
        super().check(design)
        genotypes = self.genotypes
        if design.n_people > self.shape.n_people:
            raise InputError(
                f"the studies need {design.n_people:,} people (n_exposure + n_outcome − n_overlap, "
                "and more for n_selection or to find cases), but the panel holds "
                f"{self.shape.n_people:,}. Lower them, or grow the panel into a cohort of mosaics "
                f"with --set genotypes.people={design.n_people}, or in the scenario with "
                f"`people: {design.n_people}` under genotypes"
            )
        if design.fst and genotypes.path:
            raise InputError("fst splits a built-in panel; label yours with genotypes.populations")
        if design.population_sd.any() and not design.fst and self._n_labels < 2:
            raise InputError(
                "stratification needs two or more populations: set fst for a built-in panel, "
                "or genotypes.populations for your own"
            )
        if design.adjust_for_population and genotypes.path and not genotypes.populations:
            raise InputError("adjust_for_population needs labels: give genotypes.populations")
        if genotypes.covariates:
            self._user_covariates  # noqa: B018

    def prepare(self, designs: Sequence[MRDesign], selections: Sequence[Selection]) -> None:
        super().prepare(designs, selections)
        for design in designs:
            ld_scores(self.panel(design))
            self.panel(design).patterns  # noqa: B018
            self._covariates(self.panel(design), Adjustment.of(design))

    def batch_size(self, design: MRDesign) -> int:
        return 64 if self._bytes_per_cell(design) < 8e6 else 32

    def needs(self, design: MRDesign) -> Needs:
        memory = self.batch_size(design) * self._bytes_per_cell(design)
        return Needs(memory, cache=panel_bytes_to_build(self.genotypes, design.fst, patterns=True))

    def _bytes_per_cell(self, design: MRDesign) -> int:
        return sum(12 * self.shape.n_snps + 32 * len(study.people) for study in design.studies)

    def simulate(self, cells: Sequence[Cell[MRDesign]]) -> Iterator[Replicate]:
        panels = {cell: self.panel(cell.design) for cell in cells}
        genetics = {cell: cell.design.genetics(panels[cell].n_snps, cell.stream) for cell in cells}

        genetic_values = Pass(Panel.genetic_values, np.float32)
        for cell in cells:
            for people, trait in _genetic_values_needed(cell.design):
                genetic_values.add(cell, genetics[cell].effects[trait], panels[cell], people)
        genetic_values.run()

        gwas, sampled = Pass(self._associate, float), {}
        for cell, panel in panels.items():
            sampled[cell] = _sample(cell, panel, genetics[cell], genetic_values.results(cell))
            for each in sampled[cell]:
                gwas.add(cell, each.values, panel, each.study.people, Adjustment.of(cell.design))
        del genetic_values
        gwas.run()

        for cell, panel in panels.items():
            covariates = self._covariates(panel, Adjustment.of(cell.design))
            yield PeoplePair(
                panel, cell.design, genetics[cell], sampled[cell], gwas.results(cell), covariates
            )

    def _associate(
        self, panel: Panel, people: range, adjustment: Adjustment, traits: Floats
    ) -> list[Callable[[], Gwas]]:
        covariates = self._covariates(panel, adjustment)
        return associate(panel, people, traits, covariates[:, people.start : people.stop])

    @cached_property
    def _n_labels(self) -> int:
        if not self.genotypes.populations:
            return 0
        return panel_people(self.genotypes)["population"].nunique()

    @cached_property
    def _user_covariates(self) -> Floats:
        genotypes = self.genotypes
        if not genotypes.covariates:
            return np.empty((0, self.shape.n_people))
        if not genotypes.path or len(people := panel_people(genotypes)) < self.shape.n_people:
            raise InputError(
                "genotypes.covariates needs real people, not synthetic ones or mosaics"
            )
        return covariate_values(people, genotypes.covariates)

    def _covariates(self, panel: Panel, adjustment: Adjustment) -> Floats:
        """Covariates × the panel's people."""
        rows: list[Any] = []
        if adjustment.n_pcs:
            rows.append(principal_components(panel)[: adjustment.n_pcs])
        if adjustment.for_population:
            rows.append(np.unique(panel.population)[1:, None] == panel.population)
        return np.vstack([*rows, self._user_covariates])


class Pass:
    """Takes all cells' columns with the same arguments through `product` together.

    Equal columns go once: settings share their draws, so a sweep over the outcome's parameters
    repeats the exposure.
    """

    def __init__(self, product: Callable[..., Iterable[Any]], dtype: DTypeLike) -> None:
        self.product, self.dtype = product, dtype
        self.columns: dict[tuple[Hashable, ...], list[Any]] = {}
        self.asked: dict[Cell[MRDesign], list[tuple[tuple[Hashable, ...], int]]] = {}

    def add(self, cell: Cell[MRDesign], column: Floats, *arguments: Hashable) -> None:
        # Bytes that differ are told apart at once, where a hash would read them all.
        data = np.asarray(column, self.dtype).tobytes()
        known = self.columns.setdefault(arguments, [])
        if data not in known:
            known.append(data)
        self.asked.setdefault(cell, []).append((arguments, known.index(data)))

    def run(self) -> None:
        for arguments, columns in self.columns.items():
            stacked = np.array([np.frombuffer(data, self.dtype) for data in columns])
            columns[:] = self.product(*arguments, stacked)

    def results(self, cell: Cell[MRDesign]) -> list[Any]:
        return [self.columns[arguments][place] for arguments, place in self.asked[cell]]


def _genetic_values_needed(design: MRDesign) -> list[tuple[range, int]]:
    """Each study's own trait and, if the noise depends on it, everyone's exposure."""
    own = [(study.people, study.trait) for study in design.studies]
    return [*own, (range(design.n_people), 0)] if design.heteroscedastic else own


def _sample(
    cell: Cell[MRDesign], panel: Panel, genetics: Genetics, seen: list[Floats]
) -> list[Sampled]:
    design = cell.design
    score = seen.pop().astype(float) if design.heteroscedastic else None
    population = panel.population[: design.n_people]
    environment = design.paths @ design.environment(population, score, cell.stream)
    unseen = np.zeros_like(environment)
    if design.genome_share != 1:
        rng = cell.stream("rest of the genome")
        unseen = rng.multivariate_normal([0, 0], genetics.unseen, design.n_people).T
    sampled = []
    for study, values in zip(design.studies, seen, strict=True):
        own = study.trait, slice(study.people.start, study.people.stop)
        genetic = values + unseen[own]
        trait = genetic + environment[own]
        sampled.append(
            Sampled(study, study.measure(trait), float(trait.var()), float(genetic.var()))
        )
    return sampled
