"""Small, easy data for each view, on which any sound method should do well.

Instruments are strong, valid and unlinked, and two-sample data share no people. The outcome has
twice the exposure's SD, so that an estimate on the z/√N scale shows as wrong.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from simkit.support.arrays import Floats, Names
from simkit.support.selection import Selection
from simkit.views import Background, GenomeWide, Individuals, Instruments, Locus, Truth, View
from simkit.views.locus import numbered

N, OUTCOME_SD, THRESHOLD = 100_000.0, 2.0, 5e-8


@dataclass(frozen=True, eq=False)
class Sample(ABC):
    """The arrays behind a view, which can be reordered and recoded without changing their sense."""

    arrays: dict[str, Any]
    truth: Truth
    n_instruments: int

    @classmethod
    @abstractmethod
    def draw(cls, rng: Generator, effect: float, n_instruments: int | None = None) -> Self: ...

    @abstractmethod
    def view(self, selection: Selection) -> View: ...

    @abstractmethod
    def shuffled(self, rng: Generator) -> Self: ...

    @abstractmethod
    def recoded(self, rng: Generator) -> Self:
        """With the other allele counted at about half of the SNPs."""

    def _with(self, **arrays: Any) -> Self:
        return replace(self, arrays=self.arrays | arrays)


class InstrumentsSample(Sample):
    @classmethod
    def draw(cls, rng: Generator, effect: float, n_instruments: int | None = None) -> Self:
        count = 40 if n_instruments is None else n_instruments
        strength = rng.normal(0, 12, 4 * count + 50)
        z = strength + rng.standard_normal(len(strength))
        kept = np.flatnonzero(np.abs(z) > -ndtri(THRESHOLD / 2))[:count]
        z_outcome = effect / OUTCOME_SD * strength[kept] + rng.standard_normal(count)
        arrays = _associations(rng, z[kept], z_outcome, rng.uniform(1, 9, count))
        return cls(arrays, Truth(effect, Background(np.eye(2), np.zeros((2, 2)))), count)

    def view(self, selection: Selection) -> View:
        return self._instruments(slice(None), THRESHOLD, lambda: self.truth.background)

    def _instruments(self, rows: Any, threshold: float, find_background: Any) -> Instruments:
        held = Instruments.__dataclass_fields__
        return Instruments(
            **{name: column[rows] for name, column in self.arrays.items() if name in held},
            p_threshold=threshold,
            adjusted_threshold=threshold,
            find_background=find_background,
            find_ld=_unlinked,
        )

    def shuffled(self, rng: Generator) -> Self:
        order = rng.permutation(len(self.arrays["snp"]))
        return self._with(**{name: column[order] for name, column in self.arrays.items()})

    def recoded(self, rng: Generator) -> Self:
        sign = rng.choice([-1, 1], len(self.arrays["snp"]))
        betas = {name: sign * self.arrays[name] for name in ("beta_exposure", "beta_outcome")}
        return self._with(**betas, frequency=0.5 + sign * (self.arrays["frequency"] - 0.5))


class GenomeWideSample(InstrumentsSample):
    N_SNPS = 3000

    @classmethod
    def draw(cls, rng: Generator, effect: float, n_instruments: int | None = None) -> Self:
        ld_score = rng.uniform(1, 9, cls.N_SNPS)
        # Both traits are polygenic as well, or LD score regression would have nothing to find.
        per_ld, slope = 0.2, effect / OUTCOME_SD
        strength, direct = rng.normal(0, np.sqrt(per_ld * ld_score), (2, cls.N_SNPS))
        strong = rng.choice(cls.N_SNPS, max(60, 2 * (n_instruments or 0)), replace=False)
        strength[strong], direct[strong] = rng.normal(0, 4 * np.sqrt(ld_score[strong])), 0
        z = rng.normal([strength, slope * strength + direct])
        places = np.arange(1, cls.N_SNPS + 1) * 50_000
        arrays = _associations(rng, z[0], z[1], ld_score)
        arrays |= {"chromosome": np.full(cls.N_SNPS, "1"), "position": places}
        omega = per_ld / N * np.array([[1, slope], [slope, 1 + slope**2]])
        most = cls.N_SNPS if n_instruments is None else n_instruments
        return cls(arrays, Truth(effect, Background(np.eye(2), omega)), most)

    def view(self, selection: Selection) -> View:
        def select(chosen: Selection) -> Instruments:
            strongest = np.argsort(-np.abs(view.z_exposure))[: self.n_instruments]
            rows = np.sort(strongest[view.pvalue_exposure[strongest] <= chosen.p_threshold])
            return self._instruments(rows, chosen.p_threshold, lambda: view.background)

        view = GenomeWide(
            **self.arrays, selection=selection, find_instruments=select, find_ld=_unlinked
        )
        return view


class IndividualsSample(Sample):
    N_PEOPLE = 4000

    @classmethod
    def draw(cls, rng: Generator, effect: float, n_instruments: int | None = None) -> Self:
        count = 8 if n_instruments is None else n_instruments
        dosages = _dosages(rng, cls.N_PEOPLE, count)
        score = (dosages - dosages.mean(axis=0)) @ rng.uniform(0.6, 1, count) / max(count, 1) ** 0.5
        confounder, own, other = rng.standard_normal((3, cls.N_PEOPLE))
        # Its spread depends on the SNPs, which is what identifies some methods.
        exposure = score + 0.5 * confounder + 0.6 * np.exp(0.5 * score) * own
        outcome = effect * exposure + confounder + 1.5 * other
        arrays = {"exposure": exposure, "outcome": outcome, "dosages": dosages}
        return cls(arrays | {"snp": numbered("snp", count)}, Truth(effect), count)

    def view(self, selection: Selection) -> View:
        return Individuals(**self.arrays)

    def shuffled(self, rng: Generator) -> Self:
        people, snps = map(rng.permutation, self.arrays["dosages"].shape)
        traits = {name: self.arrays[name][people] for name in ("exposure", "outcome")}
        dosages = self.arrays["dosages"][np.ix_(people, snps)]
        return self._with(**traits, dosages=dosages, snp=self.arrays["snp"][snps])

    def recoded(self, rng: Generator) -> Self:
        sign = rng.permutation(np.resize([-1, 1], self.n_instruments))
        return self._with(dosages=1 + sign * (self.arrays["dosages"] - 1))


class LocusSample(Sample):
    """Each gene has one strong eQTL, and the first alone acts on the trait."""

    N_PEOPLE, N_SNPS, N_GENES = 300, 40, 6

    @classmethod
    def draw(cls, rng: Generator, effect: float, n_instruments: int | None = None) -> Self:
        dosages = _dosages(rng, cls.N_PEOPLE, cls.N_SNPS)
        dosages[::2, 1::2] = dosages[::2, ::2]
        genotypes = _standardised(dosages)
        expression = 2 * genotypes[:, : 2 * cls.N_GENES : 2]
        expression += rng.standard_normal(expression.shape)
        effects = effect * np.eye(cls.N_GENES)[0]
        trait = expression @ effects + rng.standard_normal(cls.N_PEOPLE)
        arrays = {
            "z_gwas": genotypes.T @ _standardised(trait) / cls.N_PEOPLE**0.5,
            "z_eqtl": genotypes.T @ _standardised(expression) / cls.N_PEOPLE**0.5,
            "dosages": dosages,
            "independent": _dosages(rng, cls.N_PEOPLE, cls.N_SNPS),
            "trait": trait,
            "expression": expression,
        }
        return cls(arrays, Truth(effects), 0)

    def view(self, selection: Selection) -> View:
        return Locus.from_arrays(**self.arrays)

    def shuffled(self, rng: Generator) -> Self:
        order = rng.permutation(self.N_SNPS)
        z = {name: self.arrays[name][order] for name in ("z_gwas", "z_eqtl")}
        return self._with(**z, dosages=self.arrays["dosages"][:, order])

    def recoded(self, rng: Generator) -> Self:
        sign = rng.choice([-1, 1], self.N_SNPS)
        z = {name: (sign * self.arrays[name].T).T for name in ("z_gwas", "z_eqtl")}
        return self._with(**z, dosages=1 + sign * (self.arrays["dosages"] - 1))


SAMPLES: dict[type[View], type[Sample]] = {
    Instruments: InstrumentsSample,
    GenomeWide: GenomeWideSample,
    Individuals: IndividualsSample,
    Locus: LocusSample,
}


def _associations(rng: Generator, z_x: Floats, z_y: Floats, ld_score: Floats) -> dict[str, Any]:
    count = len(z_x)
    frequency, n = rng.uniform(0.1, 0.9, count), np.full(count, N)
    se = (2 * frequency * (1 - frequency) * N) ** -0.5
    return {
        "snp": np.char.add("rs", np.arange(1, count + 1).astype(str)),
        "beta_exposure": z_x * se,
        "se_exposure": se,
        "beta_outcome": z_y * se * OUTCOME_SD,
        "se_outcome": se * OUTCOME_SD,
        "frequency": frequency,
        "n_exposure": n,
        "n_outcome": n,
        "ld_score": ld_score,
    }


def _unlinked(snps: Names) -> Floats:
    return np.eye(len(snps))


def _dosages(rng: Generator, n_people: int, n_snps: int) -> Floats:
    frequency = rng.uniform(0.15, 0.4, n_snps)
    return (rng.random((2, n_people, n_snps)) < frequency).sum(axis=0, dtype=float)


def _standardised(values: Floats) -> Floats:
    return (values - values.mean(axis=0)) / values.std(axis=0)
