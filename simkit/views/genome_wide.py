"""The view of methods that use all SNPs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from simkit.gwas import ldsc
from simkit.gwas.background import Background
from simkit.support.arrays import Flags, Floats, Integers, Names
from simkit.support.errors import Skip
from simkit.support.selection import Selection
from simkit.views.associations import Associations
from simkit.views.instruments import Instruments
from simkit.views.view import lacking


@dataclass(frozen=True, eq=False, kw_only=True)
class GenomeWide(Associations):
    """Both GWAS for all SNPs, in genome order, with the arrays that `Instruments` has."""

    chromosome: Names | None = None
    position: Integers | None = None
    n_snps: int | None = None
    """M, the number of SNPs behind the LD scores; by default the number of rows."""
    selection: Selection = field(default_factory=Selection)
    """The method's own selection, which `instruments` follows."""
    find_instruments: Callable[[Selection], Instruments] = field(
        default=lacking("needs instruments: mark them in a 0/1 column 'instrument'"), repr=False
    )
    find_background: Callable[[], Background] | None = field(default=None, repr=False)
    """Gives a background that is known already, in place of a new regression."""
    chi2_limits: tuple[float, float] | None = None
    """LD score regression leaves out SNPs whose z² reaches these, for (exposure, outcome)."""

    @cached_property
    def instruments(self) -> Instruments:
        """The SNPs that the method's selection gives."""
        return self.find_instruments(self.selection)

    def select(self, **selection: float) -> Instruments:
        """Other instruments, by another `p_threshold`, `r2` or `window_kb`."""
        return self.find_instruments(self.selection.overridden_by(Selection(**selection)))

    def ld(self, snps: Names) -> Floats:
        """The correlation matrix of the SNPs with these names, for their effect alleles."""
        return self.find_ld(snps)

    @cached_property
    def background(self) -> Background:
        """C and Omega, from LD score regression on all SNPs."""
        if self.find_background:
            return self.find_background()
        return self.regression(standard_errors=False).background

    def background_of(self, rows: Integers | Flags) -> Background:
        """C and Omega from a new regression on some SNPs only, with M unchanged."""
        return self.regression(rows=rows, standard_errors=False).background

    def regression(
        self,
        *,
        rows: Integers | Flags | slice = slice(None),
        cut: float | None = 30.0,
        fixed_intercepts: bool = False,
        standard_errors: bool = True,
    ) -> ldsc.Regression:
        """Heritabilities, genetic correlation and intercepts: see `simkit.gwas.ldsc.regress`."""
        if self.ld_score is None:
            raise Skip("LD score regression needs LD scores: give them in a column 'L2'")
        z = self.z_exposure[rows], self.z_outcome[rows]
        if self.n_exposure is None or self.n_outcome is None:
            n = self.se_exposure[rows] ** -2, self.se_outcome[rows] ** -2
        else:
            n = self.n_exposure[rows], self.n_outcome[rows]
        columns = [*z, *n, self.ld_score[rows]]
        usable = np.isfinite(columns[-1])
        for trait, limit in zip(z, self.chi2_limits or (), strict=False):
            usable &= trait**2 < limit
        if not usable.all():
            columns = [column[usable] for column in columns]
        return ldsc.regress(
            columns[:2],
            columns[2:4],
            columns[4],
            n_snps=self.n_snps or len(self),
            cut=cut,
            fixed_intercepts=fixed_intercepts,
            standard_errors=standard_errors,
        )

    def require_genome_wide(self, who: str, *, ld_scores: bool = False) -> None:
        """Skip the fit of `who` unless these are many unselected SNPs, with LD scores if asked."""
        if ld_scores and self.ld_score is None:
            raise Skip(f"{who} needs LD scores: give them in a column 'L2'")
        z = self.z_exposure, self.z_outcome
        ldsc.require_genome_wide(z, self.ld_score if ld_scores else None, who)

    @property
    def n_instruments(self) -> int:
        return len(self.instruments)

    @property
    def facts(self) -> dict[str, Any]:
        # A method that never asked for instruments used none.
        return self.instruments.facts if "instruments" in vars(self) else {}
