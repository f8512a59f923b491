"""What LD score regression says about two traits."""

from dataclasses import dataclass

import numpy as np

from simkit.support.arrays import Floats, read_only


@dataclass(frozen=True, eq=False)
class Background:
    """The covariance of two GWAS apart from their strong signals, on the z/√N scale.

    Both matrices are 2 × 2, in the order (exposure, outcome).
    """

    C: Floats
    """The intercepts: what stratification and shared people add to the z-scores' covariance."""
    Omega: Floats
    """The genetic covariance per SNP."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "C", read_only(self.C, float))
        object.__setattr__(self, "Omega", read_only(self.Omega, float))

    @property
    def r_g(self) -> float:
        """The genetic correlation; NaN unless both heritabilities are positive."""
        return float(genetic_correlation(self.Omega))


def genetic_correlation(covariance: Floats) -> Floats:
    """That of the first and last trait of the two leading axes; NaN unless both h² are positive."""
    first, last = covariance[0, 0], covariance[-1, -1]
    return covariance[0, -1] / np.sqrt(np.where((first > 0) & (last > 0), first * last, np.nan))
