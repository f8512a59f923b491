"""The CAUSE model (Hu et al. 2022, supplement 3.2)."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from simkit.designs.contract import Streams, design
from simkit.designs.mr import Effects, MRDesign
from simkit.support.errors import InputError
from simkit.support.models import Share

PAPER_CAUSAL, PAPER_SNPS = 10_000, 47_049


@design("cause")
class CauseDesign(MRDesign):
    """Sparse effects, of which a share also reaches the outcome through a shared factor."""

    q: Share = 0.2
    """The share of the exposure's SNPs that act through the shared factor."""
    eta: float = 0.2
    """The shared factor's effect on the outcome."""
    n_exposure_snps: int | None = Field(None, ge=1)
    """SNPs that affect the exposure: 10,000, or the same share of a panel under 47,049 SNPs."""
    n_outcome_snps: int | None = Field(None, ge=1)
    """Other SNPs, which affect the outcome alone; the default is the same."""

    @property
    def direct_variance(self) -> float:
        """What the outcome's own SNPs must add for its heritability to be `h2_outcome`."""
        return self.heritabilities[1] - (self.beta**2 + self.q * self.eta**2) * self.h2

    @model_validator(mode="after")
    def _variance_is_left(self) -> Self:
        if self.direct_variance < -1e-12:
            raise ValueError(
                "(beta² + q·eta²)·h2 exceeds h2_outcome, which leaves the outcome's own SNPs a "
                "negative variance. Lower beta, q or eta, or raise h2_outcome"
            )
        return self

    def causal_counts(self, n_snps: int) -> tuple[int, int]:
        default = max(1, min(PAPER_CAUSAL, round(n_snps * PAPER_CAUSAL / PAPER_SNPS)))
        return self.n_exposure_snps or default, self.n_outcome_snps or default

    def check_snps(self, n_snps: int) -> None:
        if (needed := sum(self.causal_counts(n_snps))) > n_snps:
            raise InputError(
                f"n_exposure_snps and n_outcome_snps add up to {needed:,}, but the panel has "
                f"{n_snps:,} SNPs. Lower them, or use a larger panel"
            )

    def effects(self, n_snps: int, stream: Streams) -> Effects:
        n_gamma, n_theta = self.causal_counts(n_snps)
        order = stream("causal SNPs").permutation(n_snps)
        of_exposure, of_outcome = order[:n_gamma], order[::-1][:n_theta]

        gamma, direct = np.zeros((2, n_snps))
        gamma[of_exposure] = stream("gamma").normal(0, np.sqrt(self.h2 / n_gamma), n_gamma)
        shared = of_exposure[stream("shared factor").random(n_gamma) < self.q]
        direct[shared] = self.eta * gamma[shared]
        sd = np.sqrt(max(self.direct_variance, 0) / n_theta)
        direct[of_outcome] = stream("theta").normal(0, sd, n_theta)
        return Effects(exposure=gamma, direct=direct)
