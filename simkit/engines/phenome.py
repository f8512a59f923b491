"""The engine of the `phenome` design: one cohort for each seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import ClassVar

import numpy as np

from simkit.designs.phenome import REPEAT, Phenome
from simkit.engines.contract import Needs
from simkit.engines.measured import MeasuredEngine, Phenotypes
from simkit.genotypes.ld import ld_scores
from simkit.genotypes.panel import Panel
from simkit.genotypes.phenotypes import MIN_PEOPLE
from simkit.genotypes.products import PRODUCTS_CODE
from simkit.genotypes.sources import (
    open_panel,
    panel_bytes_to_build,
    panel_fingerprint,
    panel_shape,
)
from simkit.genotypes.user_files import user_files
from simkit.support.errors import InputError
from simkit.support.files import cached, source_digest
from simkit.support.seeds import digest, stream
from simkit.support.selection import Selection

CODE = "designs/phenome.py", "engines/phenome.py", "genotypes/panel.py", *PRODUCTS_CODE


@dataclass(frozen=True)
class PhenomeEngine(MeasuredEngine[Phenome]):
    name: ClassVar[str] = "phenome"
    unused = ("blocks", "covariates")

    def _fst(self, design: Phenome) -> float:
        return design.fst if self.genotypes.name else 0

    def panel(self, design: Phenome) -> Panel:
        return open_panel(self.genotypes, self._fst(design))

    def check(self, design: Phenome) -> None:
        genotypes, shape = self.genotypes, panel_shape(self.genotypes)
        labelled = (
            genotypes.populations and user_files(genotypes).people["population"].nunique() > 1
        )
        if design.stratification and not (self._fst(design) or labelled):
            raise InputError(
                "stratification needs two or more populations: set fst for a built-in panel, or "
                "genotypes.populations for your own; or set stratification to 0"
            )
        if design.n_foreground > shape.n_snps:
            raise InputError(
                f"n_foreground is {design.n_foreground:,}, but the panel has {shape.n_snps:,} "
                "SNPs. Lower it, or use a larger panel"
            )
        if design.min_sample * shape.n_people < MIN_PEOPLE:
            raise InputError(
                f"min_sample leaves a GWAS under {MIN_PEOPLE} people. Raise it, or genotypes.people"
            )

    def fingerprint(self, design: Phenome) -> str:
        return panel_fingerprint(self.genotypes)

    def prepare(self, designs: Sequence[Phenome], selections: Sequence[Selection]) -> None:
        for design in designs:
            ld_scores(self.panel(design))
            self.panel(design).patterns  # noqa: B018

    def needs(self, design: Phenome) -> Needs:
        shape, n = panel_shape(self.genotypes), len(design.trait_names) + design.n_confounders
        unbuilt = panel_bytes_to_build(self.genotypes, self._fst(design), patterns=True)
        return Needs(n * (64 * shape.n_people + 80 * shape.n_snps), cache=unbuilt)

    def phenotypes(self, design: Phenome, seed: int) -> Phenotypes:
        panel, streams = self.panel(design), partial(stream, seed, design.name)
        network, names = design.network(streams), design.simulated_names

        def build(folder: Path) -> None:
            effects = design.snp_effects(panel.n_snps, streams)
            genetic = panel.genetic_values(range(panel.n_people), effects)
            values = design.values(network, genetic, panel.population, streams)
            np.save(folder / "values.npy", values)

        # The choice of pairs leaves the cohort as it is.
        parameters = design.model_dump(exclude={"exposures", "outcomes"})
        key = digest(panel.prefix.parent.name, design.name, parameters, seed, source_digest(*CODE))
        values = np.load(cached(f"phenotypes/{key}", build) / "values.npy")

        row = {name: names.index(name) if name != REPEAT else 0 for name in design.trait_names}
        sd = values.std(axis=1)
        direct, total = (effects * sd / sd[:, None] for effects in (network.direct, network.total))
        facts = {
            (x, y): {"truth": total[row[y], row[x]], "direct_effect": direct[row[y], row[x]]}
            for x, y in product(row, row)
            if row[x] != row[y]
        }
        seen = np.where(design.measured(panel.n_people, streams), values[[*row.values()]], np.nan)
        traits, none = dict(zip(row, seen, strict=True)), np.empty((0, panel.n_people))
        return Phenotypes(panel, traits, none, np.ones(panel.n_snps, bool), facts)
