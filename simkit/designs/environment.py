"""The part of two traits that is not genetic."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from simkit.designs.contract import Design, Streams
from simkit.designs.studies import TRAITS
from simkit.support.arrays import Floats, Integers
from simkit.support.models import Correlation


class Environment(Design):
    """Noise that two traits share in part, and the means of populations."""

    h2: float = Field(0.5, ge=0, lt=1)
    """The exposure's expected polygenic variance; the rest of 1 is not genetic."""
    h2_outcome: float | None = Field(None, ge=0, lt=1)
    """The same for the outcome; by default `h2`."""
    r_e: Correlation = 0.3
    """The correlation of the two traits' noise in one person."""
    fst: float = Field(0, ge=0, le=0.3)
    """Splits a built-in panel into two populations that have drifted this far apart."""
    stratification: float = Field(0, ge=0, lt=1)
    """σ_s, the SD of the populations' mean exposure; with two populations the means are ±σ_s."""
    stratification_outcome: float | None = Field(None, gt=-1, lt=1)
    """The same for the outcome, by default equal; if negative, its means run the other way."""
    heteroscedasticity_exposure: float = Field(0, ge=-2, le=2)
    """The change in the log variance of the exposure's own noise, per SD of its genetic value."""
    heteroscedasticity_outcome: float = Field(0, ge=-2, le=2)
    """The same for the outcome's noise, also per SD of the exposure's genetic value."""

    @property
    def heritabilities(self) -> Floats:
        return np.array([self.h2, self.h2 if self.h2_outcome is None else self.h2_outcome])

    @property
    def population_sd(self) -> Floats:
        own = self.stratification_outcome
        return np.array([self.stratification, self.stratification if own is None else own])

    @property
    def noise_variances(self) -> Floats:
        return 1 - self.heritabilities - self.population_sd**2

    @property
    def noise_covariance(self) -> Floats:
        sd = np.sqrt(self.noise_variances)
        return np.outer(sd, sd) * [[1, self.r_e], [self.r_e, 1]]

    @property
    def heteroscedastic(self) -> bool:
        return bool(self.heteroscedasticity_exposure or self.heteroscedasticity_outcome)

    @model_validator(mode="after")
    def _noise_is_left(self) -> Self:
        for trait, variance in zip(TRAITS, self.noise_variances, strict=True):
            if variance <= 0:
                raise ValueError(
                    f"h2 + stratification² is {1 - variance:.3g} for the {trait}, which leaves its "
                    "noise no variance. Lower them until it is under 1"
                )
        return self

    def environment(self, population: Integers, score: Floats | None, stream: Streams) -> Floats:
        """2 × people. `score` is the exposure's genetic value, if the noise is to depend on it."""
        first = stream("exposure noise").standard_normal(len(population))
        second = stream("outcome noise").standard_normal(len(population))
        x, y = correlated(first, second, self.r_e)
        if score is not None:
            x, y = self._spread(x, y, score)
        values = np.sqrt(self.noise_variances)[:, None] * [x, y]
        if self.population_sd.any():
            means = stream("population means").standard_normal(population.max() + 1)[population]
            values += np.outer(self.population_sd, (means - means.mean()) / means.std())
        return values

    def _spread(self, x: Floats, y: Floats, score: Floats) -> tuple[Floats, Floats]:
        # GENIUS's model: the exposure's variance changes, but not its covariance with the outcome.
        wide = _relative_variance(score, self.heteroscedasticity_exposure)
        x = self.r_e * y + np.sqrt(wide) * (x - self.r_e * y)
        # MiSTERI's: the outcome's confounding is its variance times the whole exposure. What of
        # that is linear in the genotypes is taken out, as it would be a direct effect.
        wide = _relative_variance(score, self.heteroscedasticity_outcome)
        line = np.column_stack([np.ones(len(score)), score])
        curve = wide * score - line @ np.linalg.lstsq(line, wide * score)[0]
        confounding = self.r_e * (wide * x + curve / np.sqrt(self.noise_variances[0]))
        return x, confounding + np.sqrt(wide) * (y - self.r_e * x)


def _relative_variance(score: Floats, slope: float) -> Floats:
    variance = np.exp(slope * score / (score.std() or 1))
    return variance / variance.mean()


def correlated(first: Floats, second: Floats, r: float) -> Floats:
    """Two rows of standard normals with correlation `r`, from two independent ones."""
    return np.array([first, r * first + np.sqrt(1 - r**2) * second])
