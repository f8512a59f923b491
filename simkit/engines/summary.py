"""The `summary` engine: both GWAS straight from the panel's LD, at any sample size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from simkit.designs.environment import correlated
from simkit.designs.mr import MRDesign
from simkit.engines.contract import Cell, Needs, Replicate
from simkit.engines.on_panel import PanelEngine
from simkit.engines.simulated_pair import Measured, SimulatedPair
from simkit.genotypes.factors import factor_bytes, ld_factors
from simkit.genotypes.panel import Panel
from simkit.genotypes.sources import panel_bytes_to_build
from simkit.gwas.association import Gwas
from simkit.support.arrays import Floats
from simkit.support.errors import InputError
from simkit.support.selection import Selection

NEED_PEOPLE = (
    "fst",
    "stratification",
    "stratification_outcome",
    "heteroscedasticity_exposure",
    "heteroscedasticity_outcome",
    "n_pcs",
    "adjust_for_population",
)


@dataclass(frozen=True)
class SummaryEngine(PanelEngine):
    """A study's marginal effects are N(Rb, σ²R/n), and shared people correlate their errors."""

    name: ClassVar[str] = "summary"

    def check(self, design: MRDesign) -> None:
        super().check(design)
        refused = [name for name in NEED_PEOPLE if getattr(design, name)]
        refused += [
            f"genotypes.{k}" for k in ("populations", "covariates") if getattr(self.genotypes, k)
        ]
        if design.n_overlap and any(study.prevalence for study in design.studies):
            refused.append("n_overlap above 0 with a binary trait")
        if refused:
            raise InputError(
                f"engine summary has no people, and so cannot honour {', '.join(refused)}. "
                "Remove that, or use engine: individual"
            )

    def prepare(self, designs: Sequence[MRDesign], selections: Sequence[Selection]) -> None:
        super().prepare(designs, selections)
        ld_factors(self.panel(designs[0]))

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"name": f"the LD of {self.genotypes.title}"}

    def needs(self, design: MRDesign) -> Needs:
        unbuilt = panel_bytes_to_build(self.genotypes)
        memory = 700 * self.shape.n_snps + 80 * design.genome_snps(self.shape.n_snps)
        return Needs(memory, cache=unbuilt and unbuilt + factor_bytes(self.shape.n_snps))

    def simulate(self, cells: Sequence[Cell[MRDesign]]) -> Iterator[Replicate]:
        return map(self._replicate, cells)

    def _replicate(self, cell: Cell[MRDesign]) -> Replicate:
        design, panel = cell.design, self.panel(cell.design)
        factors = ld_factors(panel)
        genetics = design.genetics(panel.n_snps, cell.stream)
        whitened = factors.whitened(genetics.effects).astype(float)
        genetic = whitened @ whitened.T + genetics.unseen
        covariance = genetic + design.paths @ design.noise_covariance @ design.paths.T
        variance = np.diag(covariance)

        shared = design.n_overlap / np.sqrt(float(design.n_exposure) * design.n_outcome)
        c12 = shared * covariance[0, 1] / np.sqrt(variance.prod())
        studies = design.studies
        errors = np.array(
            [cell.stream(f"{s.name} errors").standard_normal(panel.n_snps) for s in studies]
        )
        errors[:2] = correlated(errors[0], errors[1], c12)
        recorded = [variance[study.trait] * study.variance_per_liability for study in studies]
        marginal = factors.coloured(
            np.array(
                [
                    whitened[study.trait] + np.sqrt(spread / study.n) * error
                    for study, spread, error in zip(studies, recorded, errors, strict=True)
                ]
            )
        )
        measured = [
            Measured(
                study,
                variance[study.trait],
                genetic[study.trait, study.trait],
                spread,
                partial(_gwas, panel, effects, spread, study.n),
            )
            for study, spread, effects in zip(studies, recorded, marginal, strict=True)
        ]
        return SimulatedPair(panel, factors.ld_scores, design, genetics, measured, c12)


def _gwas(panel: Panel, marginal: Floats, variance: float, n: int) -> Gwas:
    sample, effects = panel.sample(), marginal.astype(float)
    residual = variance - effects**2
    se = np.sqrt(np.where(residual > 0, residual, np.nan) / (n - 2))
    sd = np.where(sample.sd > 0, sample.sd, np.nan)
    return Gwas(effects / sd, se / sd, np.full(panel.n_snps, float(n)), sample.frequency)
