"""What a simulation knows, and only an oracle method is told."""

from dataclasses import dataclass

from simkit.gwas.background import Background
from simkit.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Truth:
    """The truth of one replicate."""

    effect: float | Floats
    """The causal effect, or one for each gene; NaN where it is not known."""
    background: Background | None = None
    """The C and Omega that the design implies."""
