"""The view of most MR methods."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from simkit.gwas.background import Background
from simkit.support.arrays import Floats, read_only
from simkit.views.associations import Associations
from simkit.views.view import lacking


@dataclass(frozen=True, eq=False, kw_only=True)
class Instruments(Associations):
    """Clumped SNPs, with their effects on the exposure and the outcome.

    Attributes
    ----------
    beta_exposure, se_exposure, beta_outcome, se_outcome
        Float64 arrays with an entry for each instrument, in the traits' own units.
    snp, frequency, n_exposure, n_outcome, ld_score
        Likewise, or None where the data lack them.
    z_exposure, z_outcome, pvalue_exposure, standardised
        Derived from those.
    background, ld
        Worked out on demand. Where the data cannot give them, asking skips the fit.
    """

    min_instruments = 1

    p_threshold: float | None = None
    """The p-value threshold that selected the instruments, if it is known."""
    adjusted_threshold: float | None = None
    """That threshold after MR-APSS's adjustment for clumping, if it is known."""
    median_p_before: float | None = None
    """The median p-value of the SNPs that passed that threshold, before they were clumped."""
    selected_independently: bool = False
    """Whether a third sample selected the instruments, which leaves no winner's curse."""
    find_background: Callable[[], Background] = field(
        default=lacking(
            "needs the background matrices C and Omega, and LD score regression needs genome-wide "
            "data: give --background, or all SNPs with a 0/1 column 'instrument'"
        ),
        repr=False,
    )

    @cached_property
    def background(self) -> Background:
        """C and Omega, from LD score regression on all SNPs."""
        return self.find_background()

    @cached_property
    def ld(self) -> Floats:
        """The instruments' correlation matrix, for their effect alleles."""
        return read_only(self.find_ld(self.snp))

    @property
    def n_instruments(self) -> int:
        return len(self)

    @cached_property
    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"n_instruments": len(self)}
        if not len(self):
            return facts
        f = self.z_exposure**2
        facts["mean_f"] = float(f.mean())
        if self.median_p_before is not None:
            facts["median_p_before"] = self.median_p_before
            facts["median_p_after"] = float(np.median(self.pvalue_exposure))
        if self.n_exposure is not None and self.n_outcome is not None:
            facts["instruments_r2"] = float(np.sum(f / (f + self.n_exposure - 2)))
            facts["samplesize_exposure"] = float(np.median(self.n_exposure))
            facts["samplesize_outcome"] = float(np.median(self.n_outcome))
        return facts
