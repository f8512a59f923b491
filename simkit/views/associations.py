"""SNPs' effects on two traits: the part that `Instruments` and `GenomeWide` share."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from simkit.support.arrays import Flags, Floats, Integers, Names, read_only
from simkit.views.view import View, lacking


@dataclass(frozen=True, eq=False, kw_only=True)
class Associations(View):
    """Float64 arrays with an entry for each SNP; those that the data lack are None.

    Both effects are those of the same allele, in the traits' own units.
    """

    beta_exposure: Floats
    se_exposure: Floats
    beta_outcome: Floats
    se_outcome: Floats
    snp: Names | None = None
    frequency: Floats | None = None
    """That of the effect allele."""
    n_exposure: Floats | None = None
    n_outcome: Floats | None = None
    ld_score: Floats | None = None
    pvalue_selection: Floats | None = None
    """The p-values that instruments are selected on, if they are not those of beta / SE."""
    find_ld: Callable[[Any], Floats] = field(
        default=lacking("needs the LD between SNPs, which a table does not hold"), repr=False
    )
    """Gives the correlation matrix of the SNPs with these names."""

    def __len__(self) -> int:
        return len(self.beta_exposure)

    @cached_property
    def z_exposure(self) -> Floats:
        return read_only(self.beta_exposure / self.se_exposure)

    @cached_property
    def z_outcome(self) -> Floats:
        return read_only(self.beta_outcome / self.se_outcome)

    @cached_property
    def pvalue_exposure(self) -> Floats:
        """The p-values that instruments are selected on."""
        if self.pvalue_selection is not None:
            return self.pvalue_selection
        return read_only(2 * ndtr(-np.abs(self.z_exposure)))

    @property
    def columns(self) -> dict[str, Any]:
        """The arrays that these data hold, by name."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def take(self, rows: Integers | Flags) -> Self:
        """The same view of some SNPs only."""
        return replace(self, **{name: column[rows] for name, column in self.columns.items()})

    @cached_property
    def standardised(self) -> "Standardised":
        """The effects on the z/√N scale. Data without sample sizes are taken to be on it."""
        if self.n_exposure is None or self.n_outcome is None:
            effects = self.beta_exposure, self.se_exposure, self.beta_outcome, self.se_outcome
            return Standardised(*effects, to_trait_units=1.0)
        se_x, se_y = self.n_exposure**-0.5, self.n_outcome**-0.5
        # SE·√N is the trait's SD over the genotype's, and the latter cancels.
        sd_ratio = np.median((self.se_outcome / se_y) / (self.se_exposure / se_x))
        x, y = read_only(self.z_exposure * se_x), read_only(self.z_outcome * se_y)
        return Standardised(x, read_only(se_x), y, read_only(se_y), float(sd_ratio))


@dataclass(frozen=True, eq=False)
class Standardised:
    """Effects z/√N with standard errors 1/√N."""

    beta_exposure: Floats
    se_exposure: Floats
    beta_outcome: Floats
    se_outcome: Floats
    to_trait_units: float
    """Multiply a causal effect on this scale by this: the outcome's SD over the exposure's."""
