"""The view of individual-level MR methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simkit.support.arrays import Floats, Names, read_only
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

    def __post_init__(self) -> None:
        # BLAS takes the dosages by row or by column, so neither layout is worth a copy.
        by_column = np.asarray(self.dosages).flags.f_contiguous
        dosages = read_only(np.transpose(self.dosages) if by_column else self.dosages, np.float64)
        object.__setattr__(self, "dosages", dosages.T if by_column else dosages)
        for trait in ("exposure", "outcome"):
            object.__setattr__(self, trait, read_only(getattr(self, trait), np.float64))
        if self.snp is not None:
            object.__setattr__(self, "snp", read_only(self.snp))

    @property
    def n_instruments(self) -> int:
        return self.dosages.shape[1]

    @property
    def facts(self) -> dict[str, Any]:
        return {"n_instruments": self.n_instruments, "n_people": len(self.exposure)}
