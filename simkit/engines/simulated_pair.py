"""One replicate of a simulated MR study: its views, its truth, and its files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from simkit.designs.mr import MRDesign
from simkit.engines.two_sample import TwoSample, write_tsv
from simkit.genotypes.ld import correlations, ld_scores
from simkit.genotypes.panel import Panel
from simkit.gwas.association import Gwas
from simkit.gwas.clumping import Clumps, clump
from simkit.support.arrays import Floats, Integers
from simkit.support.errors import Skip
from simkit.support.selection import Selection
from simkit.views import Background, GenomeWide, Individuals, Truth


@dataclass(frozen=True, eq=False)
class Measured:
    """One trait in its own study."""

    people: range
    effects: Floats
    genetic: Floats
    values: Floats
    find_gwas: Callable[[], Gwas]

    @cached_property
    def gwas(self) -> Gwas:
        return self.find_gwas()

    def among(self, people: range) -> Floats:
        return self.values[people.start - self.people.start : people.stop - self.people.start]


class SimulatedPair(TwoSample):
    def __init__(
        self,
        panel: Panel,
        design: MRDesign,
        exposure: Measured,
        outcome: Measured,
        polygenic: Floats | None,
    ) -> None:
        self.panel, self.exposure, self.outcome = panel, exposure, outcome
        self.shared_people = range(outcome.people.start, exposure.people.stop)
        self.facts = {
            f"h2_{name}_realised": float(np.var(trait.genetic, dtype=float) / np.var(trait.values))
            for name, trait in self.traits.items()
        }
        background = None if polygenic is None else self._background(design, polygenic)
        self.truth = Truth(design.beta, background)

    @property
    def traits(self) -> dict[str, Measured]:
        return {"exposure": self.exposure, "outcome": self.outcome}

    def _background(self, design: MRDesign, polygenic: Floats) -> Background:
        sd = np.array([np.std(trait.values) for trait in self.traits.values()])
        omega = design.paths @ polygenic @ design.paths.T / np.outer(sd, sd) / self.panel.n_snps
        x, y = (trait.among(self.shared_people) for trait in self.traits.values())
        c12 = x @ y / sd.prod() / np.sqrt(design.n_exposure * design.n_outcome)
        return Background(C=np.array([[1, c12], [c12, 1]]), Omega=omega)

    @cached_property
    def rows(self) -> Integers:
        """The panel's SNPs that both studies could test."""
        return np.flatnonzero(np.isfinite(self.exposure.gwas.se + self.outcome.gwas.se))

    @cached_property
    def snps(self) -> GenomeWide:  # type: ignore[override]
        panel, x, y = self.panel, self.exposure.gwas, self.outcome.gwas
        # Per SD of genotype, as in the paper; not every method is blind to each SNP's scale.
        sd = panel.sample().sd
        columns: dict[str, Any] = {
            "beta_exposure": x.beta * sd,
            "se_exposure": x.se * sd,
            "beta_outcome": y.beta * sd,
            "se_outcome": y.se * sd,
            "n_exposure": x.n,
            "n_outcome": y.n,
            "frequency": x.frequency,
            "ld_score": ld_scores(panel),
            "snp": panel.snp,
            "chromosome": panel.chromosome,
            "position": panel.position,
        }
        snps = GenomeWide(**columns, n_snps=panel.n_snps, find_ld=partial(correlations, panel))
        return snps if len(self.rows) == panel.n_snps else snps.take(self.rows)

    def clumps(self, selection: Selection) -> Clumps:
        return clump(self.panel, self.snps.z_exposure, selection, self.rows)

    def individuals(self, instruments: Integers) -> Individuals:
        people, snps = self.shared_people, self.rows[instruments]
        if not people:
            raise Skip("needs people who are in both studies, and n_overlap is 0")
        return Individuals(
            exposure=self.exposure.among(people),
            outcome=self.outcome.among(people),
            dosages=self.panel.dosages(snps, slice(people.start, people.stop)),
            snp=self.panel.snp[snps],
        )

    def annotated(self, harmonised: pd.DataFrame) -> pd.DataFrame:
        variants = self.panel.variants.iloc[self.rows].reset_index(drop=True)
        alleles = {
            f"{kind}_allele.{trait}": variants[f"allele_{number}"]
            for trait in self.traits
            for kind, number in (("effect", 1), ("other", 2))
        }
        return super().annotated(harmonised).assign(**alleles)

    def export(self, folder: Path, selection: Selection) -> dict[str, Path]:
        written = super().export(folder, selection)
        phenotypes = self.panel.people.rename(columns=str.upper)
        truth = pd.DataFrame({"SNP": self.panel.snp, "effect_allele": self.panel.variants.allele_1})
        for name, trait in self.traits.items():
            written[f"GWAS of the {name}"] = write_tsv(self._ssf(trait), folder / f"{name}.tsv")
            phenotypes[name] = pd.Series(trait.values, index=trait.people)
            truth[f"effect_{name}"] = trait.effects / self.panel.sample().sd
        return written | {
            "Phenotypes": write_tsv(phenotypes, folder / "phenotypes.tsv"),
            "True effects": write_tsv(truth.assign(beta=self.truth.effect), folder / "truth.tsv"),
            "PLINK prefix": self.panel.prefix,
        }

    def _ssf(self, trait: Measured) -> pd.DataFrame:
        variants, gwas = self.panel.variants, trait.gwas
        return pd.DataFrame(
            {
                "chromosome": variants["chromosome"],
                "base_pair_location": variants["position"],
                "effect_allele": variants["allele_1"],
                "other_allele": variants["allele_2"],
                "beta": gwas.beta,
                "standard_error": gwas.se,
                "effect_allele_frequency": gwas.frequency,
                "p_value": 2 * ndtr(-np.abs(gwas.beta / gwas.se)),
                "rsid": variants["snp"],
                "n": gwas.n.astype(int),
            }
        )
