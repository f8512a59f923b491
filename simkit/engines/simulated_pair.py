"""One replicate of a simulated MR study: its views, its truth, and its files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from simkit.designs.mr import Genetics, MRDesign
from simkit.designs.studies import TRAITS, Study
from simkit.engines.two_sample import TwoSample, write_tsv
from simkit.genotypes.ld import correlations
from simkit.genotypes.panel import Panel
from simkit.gwas.association import Gwas
from simkit.gwas.clumping import Clumps, clump
from simkit.support.arrays import Floats, Integers
from simkit.support.selection import Selection
from simkit.views import Background, GenomeWide, Truth


@dataclass(frozen=True, eq=False)
class Measured:
    """One study's trait and GWAS. A binary trait is described by its liability."""

    study: Study
    variance: float
    genetic_variance: float
    recorded_variance: float
    """That of what the GWAS regressed, which for a binary trait is more than `variance`."""
    find_gwas: Callable[[], Gwas]

    @cached_property
    def gwas(self) -> Gwas:
        return self.find_gwas()


@dataclass(eq=False)
class SimulatedPair(TwoSample):
    panel: Panel
    ld_scores: Floats
    design: MRDesign
    genetics: Genetics
    measured: list[Measured]
    """The exposure, the outcome and any selection."""
    c12: float
    """The correlation of the two studies' errors that their shared people cause."""

    def __post_init__(self) -> None:
        self.facts = {
            f"h2_{each.study.name}_realised": each.genetic_variance / each.variance
            for each in self.measured[:2]
        }
        if any(each.study.prevalence for each in self.measured):
            x, y = ("liability" if each.study.prevalence else "trait" for each in self.measured[:2])
            self.facts["scale"] = f"outcome {y} per exposure {x}"
        self.truth = Truth(self.design.beta, self._background())

    def _background(self) -> Background | None:
        design, omega = self.design, self.genetics.omega
        if omega is None or design.fst or self.panel.population.any():
            return None
        sd = np.sqrt([each.recorded_variance for each in self.measured[:2]])
        return Background(np.array([[1, self.c12], [self.c12, 1]]), omega / np.outer(sd, sd))

    @cached_property
    def rows(self) -> Integers:
        """The panel's SNPs that every study could test."""
        return np.flatnonzero(np.isfinite(sum(each.gwas.se for each in self.measured)))

    @cached_property
    def _z_selection(self) -> Floats:
        gwas = self.measured[2 if self.design.n_selection else 0].gwas
        return gwas.beta / gwas.se

    @cached_property
    def snps(self) -> GenomeWide:
        panel, (x, y) = self.panel, (each.gwas for each in self.measured[:2])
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
            "ld_score": self.ld_scores,
            "snp": panel.snp,
            "chromosome": panel.chromosome,
            "position": panel.position,
        }
        if self.design.n_selection:
            columns["pvalue_selection"] = 2 * ndtr(-np.abs(self._z_selection))
        snps = GenomeWide(**columns, n_snps=panel.n_snps, find_ld=partial(correlations, panel))
        return snps if len(self.rows) == panel.n_snps else snps.take(self.rows)

    def clumps(self, selection: Selection) -> Clumps:
        return clump(self.panel, self._z_selection[self.rows], selection, self.rows)

    def annotated(self, harmonised: pd.DataFrame) -> pd.DataFrame:
        variants = self.panel.variants.iloc[self.rows].reset_index(drop=True)
        alleles = {
            f"{kind}_allele.{trait}": variants[f"allele_{number}"]
            for trait in TRAITS
            for kind, number in (("effect", 1), ("other", 2))
        }
        return super().annotated(harmonised).assign(**alleles)

    def export(self, folder: Path, selection: Selection) -> dict[str, Path]:
        written = super().export(folder, selection)
        for each in self.measured:
            name = each.study.name
            written[f"GWAS of the {name}"] = write_tsv(self._ssf(each), folder / f"{name}.tsv")
        truth = pd.DataFrame({"SNP": self.panel.snp, "effect_allele": self.panel.variants.allele_1})
        for trait, effects in zip(TRAITS, self.genetics.effects, strict=True):
            truth[f"effect_{trait}"] = effects / self.panel.sample().divisor
        return written | {
            "True effects": write_tsv(truth.assign(beta=self.truth.effect), folder / "truth.tsv"),
            "PLINK prefix": self.panel.prefix,
        }

    def _ssf(self, measured: Measured) -> pd.DataFrame:
        """The GWAS in GWAS-SSF's columns; for a binary trait, in log odds ratios to first order."""
        variants, gwas, study = self.panel.variants, measured.gwas, measured.study
        unit = 1.0
        if study.prevalence:
            case = study.liability_per_case * np.sqrt(measured.variance)
            unit = case * study.cases * (1 - study.cases)
        return pd.DataFrame(
            {
                "chromosome": variants["chromosome"],
                "base_pair_location": variants["position"],
                "effect_allele": variants["allele_1"],
                "other_allele": variants["allele_2"],
                "beta": gwas.beta / unit,
                "standard_error": gwas.se / unit,
                "effect_allele_frequency": gwas.frequency,
                "p_value": 2 * ndtr(-np.abs(gwas.beta / gwas.se)),
                "rsid": variants["snp"],
                "n": gwas.n.astype(int),
            }
        )
