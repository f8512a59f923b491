"""The view of individual-level MR methods."""

from dataclasses import dataclass
from typing import Any

from simkit.support.arrays import Floats, Names
from simkit.views.view import View


@dataclass(frozen=True, eq=False, kw_only=True)
class Individuals(View):
    """The people who are in both studies. All arrays are float64, with nothing missing."""

    min_instruments = 1

    exposure: Floats
    outcome: Floats
    dosages: Floats
    """People × instruments: copies of the effect allele, a missing call being the SNP's mean."""
    snp: Names | None = None

    @property
    def n_instruments(self) -> int:
        return self.dosages.shape[1]

    @property
    def facts(self) -> dict[str, Any]:
        return {"n_instruments": self.n_instruments, "n_people": len(self.exposure)}
