"""A replicate made of two GWAS, from whichever source."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import cast

import pandas as pd

from simkit.engines.contract import Replicate
from simkit.gwas.clumping import Clumps
from simkit.support.arrays import Integers
from simkit.support.errors import Skip
from simkit.support.selection import Selection
from simkit.views import GenomeWide, Individuals, Instruments
from simkit.views.view import Kind

HARMONISED = {
    "snp": "SNP",
    "beta_exposure": "beta.exposure",
    "se_exposure": "se.exposure",
    "beta_outcome": "beta.outcome",
    "se_outcome": "se.outcome",
    "frequency": "eaf.exposure",
    "n_exposure": "samplesize.exposure",
    "n_outcome": "samplesize.outcome",
    "ld_score": "L2",
    "pvalue_selection": "pval.selection",
}


class TwoSample(Replicate):
    """Gives the three MR views. A subclass has `snps`, and says how they are clumped."""

    @property
    @abstractmethod
    def snps(self) -> GenomeWide:
        """Both GWAS, for all SNPs."""

    @abstractmethod
    def clumps(self, selection: Selection) -> Clumps:
        """The instruments among `snps`."""

    def individuals(self, instruments: Integers) -> Individuals:
        """The people in both studies, with their dosages at these rows of `snps`."""
        raise Skip("needs people, and this study has summary statistics alone")

    def view(self, kind: type[Kind], selection: Selection) -> Kind:
        if selection not in self._selected:
            self._selected[selection] = _Selected(self, selection)
        selected = self._selected[selection]
        if kind is GenomeWide:
            return cast(Kind, selected.genome_wide())
        return cast(Kind, selected.individuals if kind is Individuals else selected.instruments)

    @cached_property
    def _selected(self) -> dict[Selection, "_Selected"]:
        return {}

    def export(self, folder: Path, selection: Selection) -> dict[str, Path]:
        selected = _Selected(self, selection)
        table = pd.DataFrame({name: self.snps.columns.get(key) for key, name in HARMONISED.items()})
        table["Threshold"] = selected.clumps.adjusted_threshold
        table["instrument"] = table.index.isin(selected.clumps.index).astype(int)
        written = {"For simkit fit": write_tsv(self.annotated(table), folder / "harmonised.tsv")}
        try:
            people = selected.individuals
        except Skip:
            return written
        table = pd.DataFrame(people.dosages, columns=people.snp)
        table.insert(0, "outcome", people.outcome)
        table.insert(0, "exposure", people.exposure)
        return written | {"People in both studies": write_tsv(table, folder / "people.tsv")}

    def annotated(self, harmonised: pd.DataFrame) -> pd.DataFrame:
        """The harmonised table as it is written. A subclass may add what it knows."""
        return harmonised.dropna(axis="columns", how="all")


class _Selected:
    """What follows from one selection, each part made when it is first asked for."""

    def __init__(self, replicate: TwoSample, selection: Selection) -> None:
        self.replicate, self.selection = replicate, selection
        self.shared: dict[object, object] = {}

    @cached_property
    def clumps(self) -> Clumps:
        return self.replicate.clumps(self.selection)

    @cached_property
    def instruments(self) -> Instruments:
        snps = self.replicate.snps
        return Instruments(
            **{
                name: column[self.clumps.index]
                for name, column in snps.columns.items()
                if name in Instruments.__dataclass_fields__
            },
            p_threshold=self.selection.p_threshold,
            adjusted_threshold=self.clumps.adjusted_threshold,
            median_p_before=self.clumps.median_p_before,
            selected_independently=snps.pvalue_selection is not None,
            find_background=lambda: snps.background,
            find_ld=snps.find_ld,
        )

    @cached_property
    def individuals(self) -> Individuals:
        return self.replicate.individuals(self.clumps.index)

    def genome_wide(self) -> GenomeWide:
        """A view for one method, so that its row counts instruments only if it used them."""
        snps = self.replicate.snps
        view = replace(
            snps,
            selection=self.selection,
            find_instruments=lambda chosen: self.replicate.view(Instruments, chosen),
            find_background=lambda: snps.background,
        )
        object.__setattr__(view, "_shared", self.shared)
        return view


def write_tsv(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, sep="\t", index=False, na_rep="NA")
    return path
