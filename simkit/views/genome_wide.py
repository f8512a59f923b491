"""The view of methods that use all SNPs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simkit.gwas.background import Background
from simkit.support.arrays import Floats, Integers, Names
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
        raise Skip("needs the background matrices C and Omega")

    @property
    def n_instruments(self) -> int:
        return len(self.instruments)

    @property
    def facts(self) -> dict[str, Any]:
        # A method that never asked for instruments used none.
        return self.instruments.facts if "instruments" in vars(self) else {}
