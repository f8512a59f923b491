"""Who is in each GWAS of an MR study, and what is measured on them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import ndtri

from simkit.designs.contract import Design
from simkit.support.arrays import Floats

TRAITS = ("exposure", "outcome")
MIN_CASES = 50


@dataclass(frozen=True)
class Study:
    """One GWAS."""

    name: str
    trait: int
    """0 for the exposure, 1 for the outcome."""
    start: int
    n: int
    prevalence: float | None
    case_share: float | None

    @property
    def cases(self) -> float:
        """The share of the study who are cases."""
        return self.case_share or self.prevalence or 0

    @property
    def people(self) -> range:
        """Those whom the study is drawn from: more than it holds, if it seeks out cases."""
        size = self.n
        if self.prevalence and self.case_share:
            need = max(self.cases / self.prevalence, (1 - self.cases) / (1 - self.prevalence))
            size = math.ceil(size * need)
        return range(self.start, self.start + size)

    @property
    def liability_per_case(self) -> float:
        """Takes an effect on being a case to SDs of liability (Hu et al. 2022, SI 1.7)."""
        if not self.prevalence:
            return 1.0
        density = math.exp(-(ndtri(self.prevalence) ** 2) / 2) / math.sqrt(2 * math.pi)
        return self.prevalence * (1 - self.prevalence) / (self.cases * (1 - self.cases) * density)

    @property
    def variance_per_liability(self) -> float:
        """The variance of what `measure` records, over that of the trait."""
        return self.liability_per_case**2 * self.cases * (1 - self.cases) if self.prevalence else 1

    def measure(self, liability: Floats) -> Floats:
        """What the study records of its `people`; NaN for those whom it does not take.

        Cases are those of the highest liability. Their code is not 1, but the number that puts
        linear effects on the scale of liability, where the true effect is known.
        """
        if not self.prevalence:
            return liability
        affected = np.zeros(len(liability), bool)
        affected[np.argsort(-liability)[: round(self.prevalence * len(liability))]] = True
        values = np.full(len(liability), np.nan)
        n_cases = round(self.cases * self.n)
        values[np.flatnonzero(affected)[:n_cases]] = self.liability_per_case * liability.std()
        values[np.flatnonzero(~affected)[: self.n - n_cases]] = 0
        return values


class Studies(Design):
    """The samples of an MR study, and what their GWAS adjust for."""

    n_exposure: int = Field(20_000, ge=10, le=100_000_000)
    """People in the exposure's study."""
    n_outcome: int = Field(20_000, ge=10, le=100_000_000)
    """People in the outcome's study."""
    n_overlap: int = Field(10_000, ge=0)
    """People in both, or in both of the populations that case-control studies draw from."""
    n_selection: int | None = Field(None, ge=10, le=100_000_000)
    """People in a third GWAS, of the exposure, that selects the instruments."""
    prevalence_exposure: float | None = Field(None, gt=0, lt=1)
    """Makes the exposure binary: this share of people pass a threshold of liability."""
    prevalence_outcome: float | None = Field(None, gt=0, lt=1)
    """The same for the outcome."""
    case_share_exposure: float | None = Field(None, gt=0, lt=1)
    """Makes the exposure's study a case-control one, with this share of cases."""
    case_share_outcome: float | None = Field(None, gt=0, lt=1)
    """The same for the outcome's."""
    n_pcs: int = Field(0, ge=0, le=20)
    """Principal components for which each GWAS adjusts."""
    adjust_for_population: bool = False
    """Whether each GWAS adjusts for people's population."""

    @property
    def studies(self) -> list[Study]:
        """Those of the exposure, of the outcome and of any selection, in the panel's order."""
        of_exposure = self.prevalence_exposure, self.case_share_exposure
        of_outcome = self.prevalence_outcome, self.case_share_outcome
        first = Study("exposure", 0, 0, self.n_exposure, *of_exposure)
        second = Study(
            "outcome", 1, first.people.stop - self.n_overlap, self.n_outcome, *of_outcome
        )
        if self.n_selection is None:
            return [first, second]
        return [
            first,
            second,
            Study("selection", 0, second.people.stop, self.n_selection, *of_exposure),
        ]

    @property
    def n_people(self) -> int:
        """How many the panel must hold."""
        return self.studies[-1].people.stop

    @model_validator(mode="after")
    def _can_be_sampled(self) -> Self:
        for study in self.studies:
            trait = TRAITS[study.trait]
            if study.case_share and not study.prevalence:
                raise ValueError(f"case_share_{trait} needs a binary trait: set prevalence_{trait}")
            fewest = round(study.n * min(study.cases, 1 - study.cases))
            if study.prevalence and fewest < MIN_CASES:
                raise ValueError(
                    f"{'case_share' if study.case_share else 'prevalence'}_{trait} leaves "
                    f"{fewest} {'cases' if study.cases < 0.5 else 'controls'} among "
                    f"n_{study.name} = {study.n:,}, and a GWAS needs {MIN_CASES}. Raise "
                    f"n_{study.name}, or bring case_share_{trait} nearer 0.5"
                )
        smaller = min(len(study.people) for study in self.studies[:2])
        if self.n_overlap > smaller:
            raise ValueError(
                f"n_overlap is {self.n_overlap:,}, above the {smaller:,} people of the smaller of "
                f"n_exposure and n_outcome. Set n_overlap to {smaller:,} or less"
            )
        return self
