"""What the simulated MR designs share: two studies, two traits and the path between them."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from simkit.designs.contract import Design, Streams
from simkit.support.arrays import Floats
from simkit.support.models import Correlation


@dataclass(frozen=True, eq=False)
class Effects:
    """Each SNP's effects, per SD of its genotype."""

    exposure: Floats
    direct: Floats
    """On the outcome, other than through the exposure."""
    carried: Floats | None = None
    """The part of `exposure` that β multiplies under ``causation: paper``; by default all."""
    polygenic: Floats | None = None
    """The expected covariance of the polygenic parts of `exposure` and `direct`, summed over
    SNPs, if the design has MR-APSS's background."""


class MRDesign(Design):
    """Two GWAS with shared people. A subclass adds its own parameters and draws `effects`."""

    engines: ClassVar[tuple[str, ...]] = ("individual",)
    default_genotypes: ClassVar[str | None] = "biobank"

    beta: float = 0
    """The causal effect of the exposure on the outcome."""
    h2: float = Field(0.5, ge=0, lt=1)
    """The exposure's expected polygenic variance; its noise has variance 1 − h2."""
    h2_outcome: float | None = Field(None, ge=0, lt=1)
    """The same for the outcome; by default `h2`."""
    r_e: Correlation = 0.3
    """The correlation of the two traits' noise in one person."""
    n_exposure: int = Field(20_000, ge=10)
    """People in the exposure's study."""
    n_outcome: int = Field(20_000, ge=10)
    """People in the outcome's study."""
    n_overlap: int = Field(10_000, ge=0)
    """People in both."""
    causation: Literal["paper", "structural"] = "paper"
    """`paper`: β multiplies SNP effects alone. `structural`: β multiplies the exposure itself."""

    @model_validator(mode="after")
    def _overlap_fits(self) -> Self:
        smaller = min(self.n_exposure, self.n_outcome)
        if self.n_overlap > smaller:
            raise ValueError(
                f"n_overlap is {self.n_overlap:,}, above the {smaller:,} people of the smaller of "
                f"n_exposure and n_outcome. Set n_overlap to {smaller:,} or less"
            )
        return self

    @abstractmethod
    def effects(self, n_snps: int, stream: Streams) -> Effects:
        """Draw one replicate's effects. Draw each part from a stream of its own."""

    def check_snps(self, n_snps: int) -> None:
        """Raise `InputError` if a panel of this many SNPs is too small."""

    def null(self) -> Self:
        return self.model_copy(update={"beta": 0.0})

    @property
    def heritabilities(self) -> tuple[float, float]:
        return self.h2, self.h2 if self.h2_outcome is None else self.h2_outcome

    @property
    def studies(self) -> tuple[range, range]:
        """The people of the exposure's and of the outcome's study."""
        start = self.n_exposure - self.n_overlap
        return range(self.n_exposure), range(start, start + self.n_outcome)

    def total_effects(self, effects: Effects) -> tuple[Floats, Floats]:
        """Each SNP's whole effect on the exposure and on the outcome."""
        carried = effects.carried if self.causation == "paper" else None
        caused = self.beta * (effects.exposure if carried is None else carried)
        return effects.exposure, effects.direct + caused

    @property
    def paths(self) -> Floats:
        """Takes what reaches (exposure, outcome) from outside `carried` to the two traits."""
        return np.array([[1, 0], [self.beta if self.causation == "structural" else 0, 1]])

    def noise(self, n_people: int, stream: Streams) -> Floats:
        """2 × people: the part of each trait that is not genetic."""
        first = stream("exposure noise").standard_normal(n_people)
        second = stream("outcome noise").standard_normal(n_people)
        sd = np.sqrt(1 - np.array(self.heritabilities))
        return self.paths @ (sd[:, None] * correlated(first, second, self.r_e))


def correlated(first: Floats, second: Floats, r: float) -> Floats:
    """Two rows of standard normals with correlation `r`, from two independent ones."""
    return np.array([first, r * first + np.sqrt(1 - r**2) * second])
