"""Names, places and alleles as numbers, so that millions of rows compare at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from simkit.genotypes.fileset import plain_chromosome
from simkit.support.arrays import Flags, Floats, Integers, compiled, read_only


def _coded(texts: pd.Series, code: Callable[[str], int]) -> Integers:
    """`code` of each text in upper case, and -1 for a missing one."""
    places, distinct = pd.factorize(texts)
    return np.array([*(code(str(text).upper()) for text in distinct), -1], np.int8)[places]


def chromosome_numbers(names: pd.Series) -> Integers:
    """PLINK's numbers for names such as ``chr7`` and ``X``; -1 for any other."""

    def number(name: str) -> int:
        name = plain_chromosome(name)
        return int(name) if name.isdecimal() and len(name) < 3 else -1

    return _coded(names, number)


def coordinates(chromosome: Integers, position: Integers | Floats) -> Integers:
    """Chromosome and position as one number; -1 if either is unknown."""
    known = (chromosome > 0) & (position > 0) & (position < 2**40)
    return np.where(known, chromosome * 2.0**40 + position, -1).astype(np.int64)


def base_numbers(alleles: pd.Series) -> Integers:
    """A, C, G and T as 0 to 3, so that a base's complement is 3 minus it; -1 for all else."""
    return _coded(alleles, lambda allele: "ACGT".find(allele) if len(allele) == 1 else -1)


def orientation(effect: Integers, other: Integers, first: Integers, second: Integers) -> Integers:
    """1 where `effect` and `other` are the bases `first` and `second` on either strand.

    It is -1 where they are those swapped, and 0 where they are neither, or both (A/T and C/G).
    """
    same = ((effect == first) & (other == second)) | ((effect == 3 - first) & (other == 3 - second))
    swapped = (effect == second) & (other == first)
    swapped |= (effect == 3 - second) & (other == 3 - first)
    return (same.astype(np.int8) - swapped) * ((first >= 0) & (second >= 0))


class SnpNames(NamedTuple):
    hashes: Integers
    """64 bits for each name, whatever its letter case."""
    is_rsid: Flags

    @classmethod
    def of(cls, names: Any) -> "SnpNames":
        """From a pandas or an Arrow column."""
        names = pa.array(names) if isinstance(names, pd.Series) else names
        text = pa.chunked_array(names.cast(pa.large_string()).fill_null("")).combine_chunks()
        _, offsets, letters = text.buffers()
        starts = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
        return cls(*_scan(read_only(np.frombuffer(letters or b"", np.uint8)), read_only(starts)))


@compiled
def _scan(letters: Integers, starts: Integers) -> tuple[Integers, Flags]:
    """Each name's FNV-1a hash in lower case, and whether it is "rs" and digits."""
    hashes, is_rsid = np.empty(len(starts) - 1, np.int64), np.empty(len(starts) - 1, np.bool_)
    for name in range(len(hashes)):
        state, length = np.uint64(0xCBF29CE484222325), starts[name + 1] - starts[name]
        fits = length > 2
        for at in range(length):
            letter = np.int64(letters[starts[name] + at])
            letter += 32 * (ord("A") <= letter <= ord("Z"))
            state = (state ^ np.uint64(letter)) * np.uint64(0x100000001B3)
            fits &= letter == ord("r") + at if at < 2 else ord("0") <= letter <= ord("9")
        hashes[name], is_rsid[name] = state, fits
    return hashes, is_rsid
