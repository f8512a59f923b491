"""Finding the rows of users' files among a reference panel's SNPs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simkit.gwas.sumstats.variants import SnpNames, base_numbers, chromosome_numbers, coordinates
from simkit.support.arrays import Flags, Integers
from simkit.support.errors import InputError

LOW_BITS = 2**25 - 1
SAME_BUILD = 0.9
"""The least share of SNPs, found by name, that must be at the panel's positions."""
BEYOND_CHANCE = 0.1
"""The least share of SNPs that must be found by position. On another build a few per cent are."""


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A panel's SNPs, from the columns of its .bim."""

    variants: pd.DataFrame

    def __len__(self) -> int:
        return len(self.variants)

    @cached_property
    def chromosome(self) -> Integers:
        return chromosome_numbers(self.variants["chromosome"])

    @cached_property
    def position(self) -> Integers:
        return self.variants["position"].to_numpy()

    @cached_property
    def autosomal(self) -> Flags:
        return self.chromosome <= 22

    @cached_property
    def in_mhc(self) -> Flags:
        return (self.chromosome == 6) & (self.position >= 26e6) & (self.position <= 34e6)

    @cached_property
    def coordinate(self) -> Integers:
        return coordinates(self.chromosome, self.position)

    @cached_property
    def bases(self) -> tuple[Integers, Integers]:
        return base_numbers(self.variants["allele_1"]), base_numbers(self.variants["allele_2"])

    @cached_property
    def names(self) -> SnpNames:
        return SnpNames.of(self.variants["snp"])

    @cached_property
    def uses_rsids(self) -> bool:
        return bool(self.names.is_rsid.mean() > 0.9)

    @cached_property
    def may_hold(self) -> Flags:
        """By the low bits of a hash: false if no name has them. It is quicker than `by_name`."""
        flags = np.zeros(LOW_BITS + 1, bool)
        flags[self.names.hashes & LOW_BITS] = True
        return flags

    @cached_property
    def by_name(self) -> "Lookup":
        return Lookup(self.names.hashes)

    @cached_property
    def by_coordinate(self) -> "Lookup":
        # An indel often shares the position of a SNP, and is never used.
        return Lookup(np.where((self.bases[0] >= 0) & (self.bases[1] >= 0), self.coordinate, -2))


class Lookup:
    """Places by key, and -1 for a key that stands at none, or at several."""

    def __init__(self, keys: Integers) -> None:
        index = pd.Index(keys)
        single = ~index.duplicated(keep=False)
        self.index, self.places = index[single], np.append(np.flatnonzero(single), -1)

    def __getitem__(self, keys: Integers) -> Integers:
        return self.places[self.index.get_indexer(keys)]


@dataclass(eq=False)
class Search:
    """Finds one file's rows in the panel: by name or, unless both sides give rsIDs, by position.

    Names hold in any genome build. Positions count only if the builds prove to be the same.
    """

    catalogue: Catalogue
    source: str
    n_read: int = 0
    note: str = ""
    """Why positions did not count, if they did not."""
    _n_sought: int = 0
    _chromosomes_sought: set[int] = field(default_factory=set)
    _found: list[pd.DataFrame] = field(default_factory=list)
    _example: str | None = None

    def sieve(self, snps: Any) -> Flags:
        """The rows that are worth a closer look. Most of a large GWAS is not in the panel."""
        if not self.catalogue.uses_rsids:
            return np.ones(len(snps), bool)
        names = SnpNames.of(snps)
        worth = ~names.is_rsid | self.catalogue.may_hold[names.hashes & LOW_BITS]
        self.n_read += int(np.count_nonzero(~worth))
        self._example = self._example or (snps[0].as_py() if len(snps) else None)
        return worth

    def add(self, rows: pd.DataFrame, keep: Sequence[str]) -> None:
        """Look up rows by `snp`, `chromosome` and `position`, and hold their columns `keep`."""
        panel, names = self.catalogue, SnpNames.of(rows["snp"])
        chromosome = rows["chromosome"].to_numpy()
        at = coordinates(chromosome, rows["position"].to_numpy())
        place = panel.by_name[names.hashes]
        by_name = place >= 0
        sought = ~by_name & (at >= 0) & ~(names.is_rsid & panel.uses_rsids)
        if sought.any():
            sought &= np.isin(chromosome, panel.chromosome)
            there = panel.by_coordinate[at[sought]]
            place[sought] = np.where(names.is_rsid[sought] & panel.names.is_rsid[there], -1, there)
            self._n_sought += int(np.count_nonzero(sought))
            self._chromosomes_sought.update(np.unique(chromosome[sought]))
        self.n_read += len(rows)
        self._example = self._example or next(iter(rows["snp"].dropna()), None)
        hit = place >= 0
        found = {"place": place[hit], "by_name": by_name[hit], "at": at[hit]}
        self._found.append(rows[list(keep)][hit].assign(**found))

    def found(self) -> pd.DataFrame:
        """The rows that are in the panel, with the `place` of each."""
        if not self.n_read:
            raise InputError(f"{self.source}: has no rows below its header")
        rows = pd.concat(self._found)
        self.note = self._other_build(rows)
        rows = rows[rows["by_name"]] if self.note else rows
        if rows.empty:
            raise InputError(
                f"{self.source}: none of its {self.n_read:,} rows is a SNP of the panel. Its names "
                f"are like {self._example!r:.40} and the panel's like "
                f"{self.catalogue.variants['snp'].iloc[0]!r}; the two need the same rsIDs, or "
                "positions on the same chromosomes and genome build"
            )
        return rows.drop(columns=["by_name", "at"])

    def _other_build(self, rows: pd.DataFrame) -> str:
        """The evidence that the builds differ, if any. It is fatal unless names can serve."""
        panel, n_named = self.catalogue, int(rows["by_name"].sum())
        named = rows[rows["by_name"] & (rows["at"] >= 0)]
        agree = named["at"] == panel.coordinate[named["place"]]
        in_reach = np.isin(panel.chromosome, list(self._chromosomes_sought)).sum() - n_named
        n_placed, possible = len(rows) - n_named, min(self._n_sought, in_reach)
        if len(agree) and agree.mean() < SAME_BUILD:
            evidence = f"only {agree.mean():.0%} of the SNPs found by name have its positions"
        elif not len(agree) and n_placed < BEYOND_CHANCE * possible:
            evidence = f"only {n_placed:,} of {possible:,} SNPs sought by position were found"
        else:
            return ""
        if n_named <= BEYOND_CHANCE * possible:
            raise InputError(
                f"{self.source}: seems to be on another genome build than the panel: {evidence}. "
                "Lift one over to the other's build, or give both rsIDs"
            )
        return f"matched by name alone, being on another build than the panel: {evidence}"
