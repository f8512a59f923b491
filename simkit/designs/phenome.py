"""The `phenome` design: a simulated cohort of many traits, whose causal network is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from simkit.designs.contract import Streams, design
from simkit.designs.many_traits import ManyTraits
from simkit.support.arrays import Flags, Floats, Integers
from simkit.support.models import Share

REPEAT = "Trait 01 (small)"
FIRST_STUDY = 0.6
"""The share of people in the first trait's GWAS, if the others are in that of its repeat."""


@dataclass(frozen=True, eq=False)
class Network:
    """What one seed decides, for the traits and then the negative controls."""

    direct: Floats
    """Outcomes × exposures."""
    h2: Floats
    loadings: Floats
    """Traits × confounders."""

    @property
    def total(self) -> Floats:
        """Effects summed over all paths. Where there is none the sum is exactly 0."""
        total = np.eye(len(self.direct))
        for trait, parents in enumerate(self.direct):
            total[trait] += parents @ total
        return total


@design("phenome")
class Phenome(ManyTraits):
    """Many traits of one cohort: a causal network, heritable confounders and negative controls."""

    engines = ("phenome",)
    default_genotypes = "biobank"

    n_traits: int = Field(25, ge=3, le=99)
    """Traits in the causal network, named Trait 01 and so on. Each can cause only later ones."""
    n_controls: int = Field(5, ge=0, le=9)
    """Negative controls, named Control 1 and so on: confounded, but outside the network."""
    repeat: bool = True
    """Whether Trait 01 has a second, smaller GWAS in other people, named Trait 01 (small)."""
    edge_share: Share = 0.1
    """The chance that a trait acts directly on a later one. Unless it is 0, Trait 02 does on 03."""
    min_effect: float = Field(0.1, ge=0, le=1)
    """The smallest size of a direct effect, which takes either sign."""
    max_effect: float = Field(0.4, ge=0, le=1)
    """The largest, which is that of Trait 02 on Trait 03."""
    min_h2: Share = 0.1
    """The least variance that a trait's own SNP effects explain."""
    max_h2: Share = 0.5
    """The most, which is that of Trait 01."""
    n_foreground: int = Field(100, ge=1)
    """The SNPs with a strong effect on each trait, and on each confounder."""
    foreground_share: Share = 0.5
    """Their share of its genetic variance. The rest is spread over all SNPs."""
    n_confounders: int = Field(4, ge=1, le=50)
    """Unmeasured factors, each of which acts on every trait."""
    confounding: Share = 0.2
    """The variance that they explain in each trait."""
    h2_confounders: Share = 0.5
    """Their heritability."""
    fst: float = Field(0.001, ge=0, le=0.3)
    """How far a built-in panel's two populations have drifted apart. It leaves yours as it is."""
    stratification: float = Field(0.07, ge=0, lt=1)
    """The SD of a trait's mean between populations, as a root mean square over traits."""
    heteroscedasticity: float = Field(0.3, ge=-2, le=2)
    """In even-numbered traits, the change in the noise's log variance per SD of genetic value."""
    min_sample: float = Field(0.4, ge=0.01, le=1)
    """The least share of the people in a trait's GWAS. Negative controls have everyone."""
    max_sample: float = Field(1, ge=0.01, le=1)
    """The greatest. Each GWAS is a run of people from a random start, so overlaps vary."""

    @property
    def simulated_names(self) -> list[str]:
        """The rows of the `Network`."""
        traits = [f"Trait {number + 1:02}" for number in range(self.n_traits)]
        return traits + self.controls

    @property
    def controls(self) -> list[str]:
        return [f"Control {number + 1}" for number in range(self.n_controls)]

    @property
    def trait_names(self) -> list[str]:
        return self.simulated_names + [REPEAT] * self.repeat

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.negative_controls:
            raise ValueError("negative_controls: this design makes its own; set n_controls")
        for each in ("effect", "h2", "sample"):
            if getattr(self, f"min_{each}") > getattr(self, f"max_{each}"):
                raise ValueError(f"min_{each} is above max_{each}; lower it")
        if (explained := self.max_h2 + self.confounding + self.stratification**2) >= 1:
            raise ValueError(
                f"max_h2 + confounding + stratification² is {explained:.3g}, which leaves the "
                "noise no variance. Lower them until it is under 1"
            )
        return self

    def network(self, stream: Streams) -> Network:
        n, n_all = self.n_traits, len(self.simulated_names)
        present = np.tril(stream("edges").random((n, n)) < self.edge_share, -1)
        sizes = stream("sizes").uniform(self.min_effect, self.max_effect, (n, n))
        direct = np.zeros((n_all, n_all))
        direct[:n, :n] = np.where(present, sizes * stream("signs").choice([-1, 1], (n, n)), 0)
        direct[2, 1] = self.max_effect if self.edge_share else 0
        h2 = stream("heritabilities").uniform(self.min_h2, self.max_h2, n_all)
        h2[0] = self.max_h2
        loadings = stream("loadings").standard_normal((n_all, self.n_confounders))
        loadings *= np.sqrt(self.confounding) / np.linalg.norm(loadings, axis=1, keepdims=True)
        return Network(direct, h2, loadings)

    def snp_effects(self, n_snps: int, stream: Streams) -> Floats:
        """A row for each trait and then each confounder, whose squares sum to about 1."""
        names = [*self.simulated_names, *(f"confounder {n}" for n in range(self.n_confounders))]
        effects = np.empty((len(names), n_snps), np.float32)
        for row, name in zip(effects, names, strict=True):
            rng = stream(f"SNP effects on {name}")
            row[:] = rng.normal(0, np.sqrt((1 - self.foreground_share) / n_snps), n_snps)
            strong = rng.permutation(n_snps)[: self.n_foreground]
            row[strong] += rng.normal(0, np.sqrt(self.foreground_share / len(strong)), len(strong))
        return effects

    def values(
        self, network: Network, genetic: Floats, population: Integers, stream: Streams
    ) -> Floats:
        """Traits × people, from the genetic values that `snp_effects` give."""
        centred = genetic - genetic.mean(axis=1, keepdims=True)
        scores = centred / genetic.std(axis=1, keepdims=True)
        own, of_confounders = np.split(scores.astype(float), [len(network.h2)])
        unseen = stream("confounders").standard_normal(of_confounders.shape)
        h2 = self.h2_confounders
        confounders = np.sqrt(h2) * of_confounders + np.sqrt(1 - h2) * unseen

        slopes = np.zeros((len(own), 1))
        slopes[1 : self.n_traits : 2] = self.heteroscedasticity
        spread = np.exp(slopes * own)
        left = 1 - network.h2[:, None] - self.confounding - self.stratification**2
        noise = stream("noise").standard_normal(own.shape)
        noise *= np.sqrt(left * spread / spread.mean(axis=1, keepdims=True))

        causes = np.sqrt(network.h2)[:, None] * own + network.loadings @ confounders + noise
        if self.stratification:
            means = stream("population means").standard_normal((len(own), population.max() + 1))
            means = means[:, population] - means[:, population].mean(axis=1, keepdims=True)
            causes += self.stratification * means / np.sqrt(np.mean(means**2))
        return network.total @ causes

    def measured(self, n_people: int, stream: Streams) -> Flags:
        """Who is in the GWAS of each of `trait_names`."""
        start, share = stream("samples").random((self.n_traits, 2)).T[..., None]
        share = self.min_sample + share * (self.max_sample - self.min_sample)
        place = np.arange(n_people) / n_people
        measured = np.ones((len(self.trait_names), n_people), bool)
        measured[: self.n_traits] = (place - start) % 1 < share
        if self.repeat:
            measured[0], measured[-1] = place < FIRST_STUDY, place >= FIRST_STUDY
        return measured
