"""Finding the rows of users' files among a reference panel's SNPs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from simkit.gwas.sumstats.variants import base_numbers, chromosome_numbers
from simkit.support.arrays import Flags, Integers, Names, compiled, read_only
from simkit.support.errors import InputError

SAME_BUILD = 0.9
"""The least share of SNPs, found by name, that must be at the panel's positions."""
BEYOND_CHANCE = 0.1
"""The least share of SNPs that must be found by position. On another build a few per cent are."""


@dataclass(frozen=True, eq=False)
class Matched:
    rows: pd.DataFrame
    """The file's rows that are in the panel, with the `place` of each."""
    n_read: int
    note: str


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
    def bases(self) -> tuple[Integers, Integers]:
        return base_numbers(self.variants["allele_1"]), base_numbers(self.variants["allele_2"])

    @cached_property
    def _names(self) -> pd.Series:
        return self.variants["snp"].astype("string[pyarrow]")

    @cached_property
    def _has_rsid(self) -> Flags:
        return _is_rsid(self._names)

    @cached_property
    def _by_name(self) -> "_Lookup":
        return _Lookup(_hashes(self._names))

    @cached_property
    def _by_position(self) -> "_Lookup":
        # An indel often shares the position of a SNP, and is never used.
        single = (self.bases[0] >= 0) & (self.bases[1] >= 0)
        return _Lookup(np.where(single, _coordinates(self.chromosome, self.position), -2))

    def named(self, snps: pd.Series) -> Integers:
        """Where the SNPs with these names stand, whatever their case; -1 for one that is absent."""
        return self._by_name[_hashes(snps)]

    def match(self, chunks: Iterable[pd.DataFrame], keep: Sequence[str], source: str) -> Matched:
        """Find rows by `snp` or, unless both sides give an rsID, by `chromosome` and `position`.

        Names hold in any genome build. Positions count only if the builds prove to be the same.
        """
        found, n_read, n_unnamed, example = [], 0, 0, ""
        chromosomes, seen = np.unique(self.chromosome), set()
        for rows in chunks:
            chromosome, position = rows["chromosome"].to_numpy(), rows["position"].to_numpy()
            at = _coordinates(chromosome, position)
            place, rsid = self.named(rows["snp"]), _is_rsid(rows["snp"])
            by_name = place >= 0
            unnamed = ~by_name & (at >= 0) & np.isin(chromosome, chromosomes)
            unnamed &= ~(rsid & self._mostly_rsids)
            there = self._by_position[at[unnamed]] if unnamed.any() else place[:0]
            place[unnamed] = np.where(rsid[unnamed] & self._has_rsid[there], -1, there)
            n_read, n_unnamed = n_read + len(rows), n_unnamed + np.count_nonzero(unnamed)
            seen |= set(np.unique(chromosome[unnamed]))
            example = example or "".join(rows["snp"].dropna()[:1])
            hit = place >= 0
            columns = {"place": place[hit], "by_name": by_name[hit], "at": at[hit]}
            found.append(rows.loc[hit, keep].assign(**columns))
        rows = pd.concat(found)
        named = rows[rows["by_name"] & (rows["at"] >= 0)]
        agree = named["at"] == _coordinates(self.chromosome, self.position)[named["place"]]
        n_named = int(rows["by_name"].sum())
        n_placed, note = len(rows) - n_named, ""
        possible = min(n_unnamed, np.isin(self.chromosome, list(seen)).sum() - n_named)
        if len(agree) and agree.mean() < SAME_BUILD:
            note = f"only {agree.mean():.0%} of the SNPs found by name are at the panel's positions"
        elif not len(agree) and n_placed < BEYOND_CHANCE * possible:
            note = f"only {n_placed:,} of {possible:,} SNPs sought by position were found"
        if note and n_named <= BEYOND_CHANCE * possible:
            raise InputError(
                f"{source}: seems to be on another genome build than the panel: {note}. "
                "Lift one over to the other's build, or give both rsIDs"
            )
        if note:
            rows, note = (
                rows[rows["by_name"]],
                f"matched by name alone, as on another build: {note}",
            )
        if rows.empty:
            raise InputError(
                f"{source}: none of its {n_read:,} rows is a SNP of the panel. Its names are like "
                f"{example!r:.40} and the panel's like {self._names.iloc[0]!r}; the two need the "
                "same rsIDs, or positions on the same chromosomes and genome build"
            )
        return Matched(rows.drop(columns=["by_name", "at"]), n_read, note)

    @cached_property
    def _mostly_rsids(self) -> bool:
        return bool(self._has_rsid.mean() > SAME_BUILD)


class _Lookup:
    """Places by key. A key that stands at several places stands at none."""

    def __init__(self, keys: Integers) -> None:
        index = pd.Index(keys)
        single = np.ones(len(index), bool) if index.is_unique else ~index.duplicated(keep=False)
        self.index = index if single.all() else index[single]
        self.places = np.append(np.flatnonzero(single), -1)

    def __getitem__(self, keys: Integers) -> Integers:
        return self.places[self.index.get_indexer(keys)]


def _hashes(names: pd.Series) -> Integers:
    """64 bits for each name, whatever its case: looking up millions of strings is slow."""
    text = pa.chunked_array(pa.array(names.str.lower().fillna(""), pa.large_string()))
    text = text.combine_chunks()
    _, starts, letters = text.buffers()
    starts = np.frombuffer(starts, np.int64)[text.offset : text.offset + len(text) + 1]
    return _fnv1a(read_only(np.frombuffer(letters or b"", np.uint8)), read_only(starts))


@compiled
def _fnv1a(letters: Integers, starts: Integers) -> Integers:
    hashes = np.empty(len(starts) - 1, np.int64)
    for name in range(len(hashes)):
        state = np.uint64(0xCBF29CE484222325)
        for at in range(starts[name], starts[name + 1]):
            state = (state ^ np.uint64(letters[at])) * np.uint64(0x100000001B3)
        hashes[name] = state
    return hashes


def _is_rsid(names: pd.Series) -> Flags:
    return names.str.lower().str.startswith("rs").to_numpy(bool, na_value=False)


def _coordinates(chromosome: Integers, position: Names) -> Integers:
    """Chromosome and position as one number; -1 if either is unknown."""
    known = (chromosome > 0) & (position > 0) & (position < 2**40)
    return np.where(known, chromosome * 2.0**40 + position, -1).astype(np.int64)
