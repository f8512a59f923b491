"""What all studies of many traits share: each pair of traits takes the place of a replicate."""

from abc import abstractmethod
from typing import Self

from pydantic import ConfigDict, model_validator

from simkit.designs.contract import Design
from simkit.support.errors import unknown


class ManyTraits(Design):
    """A design that names its traits, and pairs them."""

    real_instruments = True

    # Biobanks name traits by number.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    negative_controls: tuple[str, ...] = ()
    """Traits that no exposure can cause. They serve as outcomes only, and give type I error."""
    exposures: tuple[str, ...] | None = None
    """The traits to use as exposures; by default all but the negative controls."""
    outcomes: tuple[str, ...] | None = None
    """The traits to use as outcomes, beside the negative controls; by default all."""

    @property
    @abstractmethod
    def trait_names(self) -> list[str]:
        """All traits, the negative controls among them."""

    @property
    def controls(self) -> list[str]:
        """The negative controls, which a simulation may name itself."""
        return list(self.negative_controls)

    @property
    def paired_traits(self) -> list[str]:
        return sorted({name for pair in self.pairs for name in pair})

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each replicate's (exposure, outcome), whatever order the traits were listed in."""
        controls = set(self.controls)
        exposures = set(self.trait_names if self.exposures is None else self.exposures) - controls
        outcomes = set(self.trait_names if self.outcomes is None else self.outcomes) | controls
        return [(x, y) for x in sorted(exposures) for y in sorted(outcomes) if x != y]

    @model_validator(mode="after")
    def _pairs_exist(self) -> Self:
        for role in ("negative_controls", "exposures", "outcomes"):
            for name in getattr(self, role) or ():
                if name not in self.trait_names:
                    raise ValueError(f"{role}: {unknown('trait', name, self.trait_names)}")
        if both := sorted(set(self.exposures or ()) & set(self.controls)):
            raise ValueError(f"exposures: {both[0]!r} is a negative control, so an outcome only")
        if not self.pairs:
            raise ValueError("give an exposure and another trait to be its outcome")
        return self
