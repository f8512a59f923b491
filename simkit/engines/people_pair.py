"""A simulated replicate that has people."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.designs.mr import Genetics, MRDesign
from simkit.designs.studies import Study
from simkit.engines.simulated_pair import Measured, SimulatedPair
from simkit.engines.two_sample import write_tsv
from simkit.genotypes.ld import ld_scores
from simkit.genotypes.panel import Panel
from simkit.gwas.association import Gwas
from simkit.support.arrays import Floats, Integers
from simkit.support.errors import Skip
from simkit.support.selection import Selection
from simkit.views import Individuals


@dataclass(frozen=True, eq=False)
class Sampled:
    """What a study recorded of its people, and the variances behind that."""

    study: Study
    values: Floats
    variance: float
    genetic_variance: float

    @cached_property
    def recorded(self) -> Floats:
        return self.values[np.isfinite(self.values)]

    def of(self, people: Integers) -> Floats:
        return self.values[people - self.study.start]


class PeoplePair(SimulatedPair):
    def __init__(
        self,
        panel: Panel,
        design: MRDesign,
        genetics: Genetics,
        sampled: list[Sampled],
        gwas: list[Callable[[], Gwas]],
        covariates: Floats,
    ) -> None:
        self.sampled, self.covariates = sampled, covariates
        x, y = sampled[:2]
        in_both = np.arange(y.study.start, x.study.people.stop)
        self.shared = in_both[np.isfinite(x.of(in_both) + y.of(in_both))]
        measured = [
            Measured(each.study, each.variance, each.genetic_variance, each.recorded.var(), find)
            for each, find in zip(sampled, gwas, strict=True)
        ]
        first, second = (each.of(self.shared) - each.recorded.mean() for each in (x, y))
        scale = np.prod([each.recorded_variance * each.study.n for each in measured[:2]])
        c12 = float(first @ second / np.sqrt(scale))
        super().__init__(panel, ld_scores(panel), design, genetics, measured, c12)

    def individuals(self, instruments: Integers) -> Individuals:
        if not len(self.shared):
            raise Skip("needs people who are in both studies, and there are none; see n_overlap")
        snps = self.rows[instruments]
        traits = np.array([each.of(self.shared) for each in self.sampled[:2]])
        exposure, outcome = net_of(self.covariates[:, self.shared], traits)
        dosages = self.panel.dosages(snps, self.shared)
        return Individuals(
            exposure=exposure, outcome=outcome, dosages=dosages, snp=self.panel.snp[snps]
        )

    def export(self, folder: Path, selection: Selection) -> dict[str, Path]:
        phenotypes = self.panel.people.rename(columns=str.upper)
        for each in self.sampled:
            values = pd.Series(each.values, index=each.study.people).dropna()
            # PLINK writes a control as 1, and a case as 2.
            binary = each.study.prevalence
            phenotypes[each.study.name] = (1 + (values > 0)).astype("Int64") if binary else values
        written = {"Phenotypes": write_tsv(phenotypes, folder / "phenotypes.tsv")}
        if len(self.covariates):
            table = phenotypes[["FID", "IID"]].join(pd.DataFrame(self.covariates.T).add_prefix("C"))
            written["Covariates"] = write_tsv(table, folder / "covariates.tsv")
        return written | super().export(folder, selection)


def net_of(covariates: Floats, traits: Floats) -> Floats:
    """The traits less what the covariates explain, since the methods on people take none."""
    centred = covariates - covariates.mean(axis=1, keepdims=True)
    return traits - np.linalg.lstsq(centred.T, traits.T)[0].T @ centred if len(centred) else traits
