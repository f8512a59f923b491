"""The MR-APSS model (Hu et al. 2022, supplement 3.1)."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from simkit.designs.contract import Streams, design
from simkit.designs.environment import correlated
from simkit.designs.mr import Effects, MRDesign
from simkit.support.errors import InputError
from simkit.support.models import Correlation

RATIO = 20


@design("mr-apss")
class MrApssDesign(MRDesign):
    """A correlated polygenic background at all SNPs, and a strong foreground at a few."""

    r_g: Correlation = 0.1
    """The correlation of the two traits' background effects."""
    n_foreground: int = Field(500, ge=0)
    """SNPs with a foreground effect."""
    foreground_ratio: float = Field(RATIO, ge=0)
    """The variance of a foreground effect on the exposure, over that of a background effect."""
    h2_foreground: float | None = Field(None, ge=0, le=100)
    """The foreground's expected variance in the exposure, in place of `foreground_ratio`. It
    describes the same trait on a panel of any density."""
    direct_ratio: float = Field(1, ge=0)
    """The variance of a foreground SNP's direct effect, over that of a background effect."""

    @model_validator(mode="after")
    def _one_size_of_foreground(self) -> Self:
        if self.h2_foreground is not None and self.foreground_ratio != RATIO:
            raise ValueError(
                "h2_foreground and foreground_ratio both set the foreground's size. Remove "
                "foreground_ratio, or set h2_foreground to null"
            )
        return self

    def check_snps(self, n_snps: int) -> None:
        if self.n_foreground > n_snps:
            raise InputError(
                f"n_foreground is {self.n_foreground:,}, but the panel has {n_snps:,} SNPs. "
                "Lower it, or use a larger panel"
            )

    def effects(self, n_snps: int, stream: Streams) -> Effects:
        sd = np.sqrt(self.heritabilities / n_snps)
        first, second = stream("background").standard_normal((2, n_snps))
        u, v = sd[:, None] * correlated(first, second, self.r_g)

        chosen = stream("foreground SNPs").permutation(n_snps)[: self.n_foreground]
        draws = stream("foreground").standard_normal((self.n_foreground, 2))
        foreground = np.zeros((n_snps, 2))
        sizes = sd * np.sqrt([self.foreground_ratio, self.direct_ratio])
        if self.h2_foreground is not None:
            sizes[0] = np.sqrt(self.h2_foreground / max(1, self.n_foreground))
        foreground[chosen] = draws * sizes
        gamma, alpha = foreground.T

        polygenic = n_snps * np.outer(sd, sd) * [[1, self.r_g], [self.r_g, 1]]
        return Effects(exposure=gamma + u, direct=alpha + v, carried=gamma, polygenic=polygenic)
