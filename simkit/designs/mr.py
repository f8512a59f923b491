"""What the simulated MR designs share: two traits, and the paths between them."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from simkit.designs.contract import Streams
from simkit.designs.environment import Environment
from simkit.designs.studies import Studies
from simkit.support.arrays import Floats
from simkit.support.errors import InputError
from simkit.support.models import Share

MIN_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class Effects:
    """Each SNP's effects, per SD of its genotype, before either trait acts on the other."""

    exposure: Floats
    direct: Floats
    """On the outcome, other than through the exposure."""
    carried: Floats | None = None
    """The part of `exposure` that β multiplies under ``causation: paper``; by default all."""
    polygenic: Floats | None = None
    """The expected covariance of the polygenic parts of `exposure` and `direct`, summed over
    SNPs, if the design has MR-APSS's background."""

    def __post_init__(self) -> None:
        for name, values in vars(self).items():
            if values is not None or name in ("exposure", "direct"):
                object.__setattr__(self, name, np.asarray(values, float))


@dataclass(frozen=True, eq=False)
class Genetics:
    """One replicate's whole effects on (exposure, outcome)."""

    effects: Floats
    """2 × the panel's SNPs, in float32."""
    unseen: Floats
    """The genetic covariance from the part of the genome that the panel lacks."""
    omega: Floats | None
    """The polygenic covariance per SNP, if the design has one."""


class MRDesign(Studies, Environment):
    """Two GWAS with shared people. A subclass adds its own parameters and draws `effects`."""

    engines: ClassVar[tuple[str, ...]] = ("individual", "summary")
    default_genotypes: ClassVar[str | None] = "biobank"

    beta: float = Field(0, ge=-100, le=100)
    """The causal effect of the exposure on the outcome."""
    causation: Literal["paper", "structural"] = "paper"
    """`paper`: β multiplies SNP effects alone. `structural`: β multiplies the exposure itself."""
    beta_reverse: float = Field(0, ge=-100, le=100)
    """The causal effect of the outcome on the exposure."""
    invalid_share: Share | None = None
    """The share of the exposure's strong SNPs that get a further direct effect on the outcome;
    by default all if `directional` is set, and otherwise none."""
    directional: float = Field(0, ge=-100, le=100)
    """Those effects' mean for the exposure-raising allele, in typical effects on the exposure."""
    pleiotropy_sd: float = Field(0.5, ge=0, le=100)
    """Their SD, in the same unit."""
    genome_share: float | None = Field(1, ge=MIN_SHARE, le=1)
    """The share of the genome that the panel stands for; `null` goes by its length. Other
    parameters describe the whole."""

    @model_validator(mode="after")
    def _paths_are_stable(self) -> Self:
        if self.beta_reverse and self.causation == "paper":
            raise ValueError(
                "beta_reverse acts through the trait itself: set causation: structural"
            )
        if abs(self.beta * self.beta_reverse) >= 1:
            raise ValueError("beta·beta_reverse must lie within ±1, or the feedback never settles")
        return self

    @abstractmethod
    def effects(self, n_snps: int, stream: Streams) -> Effects:
        """Draw one replicate's effects. Draw each part from a stream of its own."""

    def check_snps(self, n_snps: int) -> None:
        """Raise `InputError` if a genome of this many SNPs is too small."""

    def null(self) -> Self:
        return self.model_copy(update={"beta": 0.0})

    def genome_snps(self, panel_snps: int) -> int:
        return round(panel_snps / (self.genome_share or 1))

    @property
    def paths(self) -> Floats:
        """Takes what acts on (exposure, outcome) from outside to the traits, once they settle."""
        forward = self.beta if self.causation == "structural" else 0
        return np.array([[1, self.beta_reverse], [forward, 1]]) / (1 - forward * self.beta_reverse)

    def genetics(self, panel_snps: int, stream: Streams) -> Genetics:
        n_snps = self.genome_snps(panel_snps)
        drawn = self.effects(n_snps, stream)
        _check_effects(drawn, n_snps, self.name)
        strong = drawn.exposure if drawn.carried is None else drawn.carried
        direct = drawn.direct + self._violations(strong, stream)
        if self.causation == "paper":
            direct = direct + self.beta * strong
        whole = self.paths @ np.array([drawn.exposure, direct])
        seen, unseen = np.hsplit(whole, [panel_snps])
        polygenic = drawn.polygenic
        omega = None if polygenic is None else self.paths @ polygenic @ self.paths.T / n_snps
        return Genetics(seen.astype(np.float32), unseen @ unseen.T, omega)

    def _violations(self, strong: Floats, stream: Streams) -> Floats | float:
        share = float(self.directional != 0) if self.invalid_share is None else self.invalid_share
        if not share or not len(snps := np.flatnonzero(strong)):
            return 0.0
        invalid = stream("invalid SNPs").permutation(snps)[: round(share * len(snps))]
        sizes = stream("pleiotropy").normal(self.directional, self.pleiotropy_sd, len(invalid))
        direct = np.zeros(len(strong))
        direct[invalid] = sizes * np.sign(strong[invalid]) * np.sqrt(np.mean(strong[snps] ** 2))
        return direct


def _check_effects(drawn: object, n_snps: int, design: str) -> None:
    """A user's design may give anything, and a wrong length would pass for another genome."""
    if not isinstance(drawn, Effects):
        raise InputError(f"design {design}: effects() must return Effects; got {drawn!r:.60}")
    for name, values in vars(drawn).items():
        if values is None:
            continue
        shape = (2, 2) if name == "polygenic" else (n_snps,)
        if values.shape != shape:
            raise InputError(
                f"design {design}: Effects.{name} must have the shape {shape}; got {values.shape}"
            )
        if not np.isfinite(values).all():
            raise InputError(f"design {design}: Effects.{name} must be finite; it has NaN or inf")
