"""The engine of the `cohort` design."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from simkit.designs.cohort import Cohort
from simkit.engines.contract import Needs
from simkit.engines.measured import MeasuredEngine, Phenotypes
from simkit.genotypes.ld import ld_scores
from simkit.genotypes.panel import Panel
from simkit.genotypes.people import covariate_values
from simkit.genotypes.phenotypes import read_phenotypes
from simkit.genotypes.sources import (
    open_panel,
    panel_bytes_to_build,
    panel_fingerprint,
    panel_shape,
)
from simkit.genotypes.user_files import user_files
from simkit.gwas.components import principal_components
from simkit.gwas.sumstats.matching import Catalogue
from simkit.support.arrays import Floats
from simkit.support.errors import InputError
from simkit.support.files import cached, file_digest, source_digest
from simkit.support.seeds import digest
from simkit.support.selection import Selection

CODE = "engines/cohort.py", "genotypes/p*.py", "gwas/components.py", "support/tables.py"


@dataclass(frozen=True)
class CohortEngine(MeasuredEngine[Cohort]):
    name: ClassVar[str] = "cohort"
    unused = ("blocks", "copies", "populations")

    def panel(self, design: Cohort) -> Panel:
        return open_panel(self.genotypes)

    def check(self, design: Cohort) -> None:
        genotypes = self.genotypes
        if not genotypes.path or (genotypes.people or 0) > len(user_files(genotypes).people):
            raise InputError(
                "genotypes: a cohort needs the PLINK files of its own people, not a built-in "
                "panel or mosaics. Give their prefix, without `people`"
            )
        self._read(design, user_files(genotypes).people)

    def fingerprint(self, design: Cohort) -> str:
        tables = filter(None, [design.phenotypes, self.genotypes.covariates])
        return digest(panel_fingerprint(self.genotypes), list(map(file_digest, tables)))

    def prepare(self, designs: Sequence[Cohort], selections: Sequence[Selection]) -> None:
        for design in designs:
            ld_scores(self.panel(design))
            for name, gwas in self.phenotypes(design).gwas.items():
                if not len(gwas.rows):
                    raise InputError(
                        f"{design.phenotypes}, column {name!r}: no SNP can be tested, as when the "
                        "covariates explain a trait wholly. List the others under `traits`"
                    )

    def needs(self, design: Cohort) -> Needs:
        shape = panel_shape(self.genotypes)
        gwas = 32 * shape.n_snps * len(design.paired_traits)
        unbuilt = panel_bytes_to_build(self.genotypes, patterns=True)
        return Needs(400 * shape.n_snps, cache=unbuilt + gwas)

    def phenotypes(self, design: Cohort, seed: int = 0) -> Phenotypes:
        panel = self.panel(design)

        def build(folder: Path) -> None:
            values, covariates = self._read(design, panel.people)
            if design.n_pcs:
                covariates = np.vstack([covariates, principal_components(panel)[: design.n_pcs]])
            np.save(folder / "values.npy", np.ascontiguousarray(values))
            np.save(folder / "covariates.npy", covariates)

        key = digest(self.fingerprint(design), design.model_dump(), source_digest(*CODE))
        folder = cached(f"phenotypes/{key}", build)
        values, covariates = (np.load(folder / f"{n}.npy", "r") for n in ("values", "covariates"))
        snps = Catalogue(panel.variants)
        usable = snps.autosomal & ~(snps.in_mhc & design.drop_mhc)
        if not usable.any():
            raise InputError(f"genotypes: {self.genotypes} has no autosomal SNP outside the MHC")
        traits = dict(zip(design.paired_traits, np.asarray(values), strict=True))
        return Phenotypes(panel, traits, np.asarray(covariates), usable)

    def _read(self, design: Cohort, people: pd.DataFrame) -> tuple[Floats, Floats]:
        values, covariates = read_phenotypes(
            design.phenotypes, people, design.paired_traits, design.covariates, design.missing
        )
        if path := self.genotypes.covariates:
            covariates = np.vstack([covariates, covariate_values(people, path)])
        return values, covariates

    def tables(self, design: Cohort, selections: Sequence[Selection]) -> dict[str, pd.DataFrame]:
        """What was read, for a user to check against what they know of their traits."""
        phenotypes, rows = self.phenotypes(design), []
        for name, values in phenotypes.values.items():
            known = values[np.isfinite(values)]
            cases = np.sum(known == known.max()) if len(np.unique(known)) == 2 else None
            spread = known.mean(), known.std(ddof=1), known.min(), known.max()
            rows.append((name, len(known), cases, *spread, len(phenotypes.gwas[name].rows)))
        columns = ["trait", "people", "cases", "mean", "sd", "min", "max", "snps"]
        return {"traits": pd.DataFrame(rows, columns=columns)}
