"""Chromosomes and alleles as small numbers, so that millions of rows compare at once."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from simkit.support.arrays import Integers

OTHER_CHROMOSOMES = {"X": 23, "Y": 24, "XY": 25, "M": 26, "MT": 26}


def _coded(texts: pd.Series, code: Callable[[str], int]) -> Integers:
    """`code` of each text in upper case, and -1 for a missing one."""
    places, distinct = pd.factorize(texts)
    return np.array([*(code(str(text).upper()) for text in distinct), -1], np.int8)[places]


def chromosome_numbers(names: pd.Series) -> Integers:
    """PLINK's numbers for names such as ``chr7`` and ``X``; -1 for any other."""

    def number(name: str) -> int:
        name = name.removeprefix("CHR").removesuffix(".0")
        return int(name) if name.isdecimal() and len(name) < 3 else OTHER_CHROMOSOMES.get(name, -1)

    return _coded(names, number)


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
