"""Counts and sums that come straight from the 2-bit codes of a .bed."""

import numpy as np
from numpy.typing import NDArray

from simkit.support.arrays import Floats, Integers, compiled

Packed = NDArray[np.uint8]
"""SNPs × bytes, as in a .bed."""

# What each 2-bit code of a .bed stands for: two copies of allele 1, no call, one copy, none.
DOSAGE = np.array([2, 0, 1, 0])
UNCALLED = np.array([0, 1, 0, 0])
UNCALLED_CODE = 1


def count_codes(packed: Packed, people: range) -> Integers:
    """SNPs × 4: how many of `people` have each code."""
    # One look-up counts a byte's codes 1, 2 and 3, in three 21-bit fields of one integer.
    fields = np.array([0, 1, 1 << 21, 1 << 42])
    per_call = fields[np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3]
    totals = _total(packed, people.start, people.stop, per_call, per_call.sum(axis=1))
    others = totals[:, None] >> np.array([0, 21, 42]) & (1 << 21) - 1
    return np.column_stack([len(people) - others.sum(axis=1), others])


@compiled
def _total(
    packed: Packed, start: int, stop: int, per_call: Integers, per_byte: Integers
) -> Integers:
    totals = np.zeros(len(packed), np.int64)
    for snp in range(len(packed)):
        row, total = packed[snp], 0
        for byte in row[start // 4 : stop // 4]:
            total += per_byte[byte]
        for place in range(start % 4):
            total -= per_call[row[start // 4], place]
        for place in range(stop % 4):
            total += per_call[row[stop // 4], place]
        totals[snp] = total
    return totals


@compiled
def sum_over_uncalled(packed: Packed, snps: Integers, start: int, values: Floats) -> Floats:
    """`snps` × columns: the sum of `values` (people from `start` on × columns) where uncalled."""
    sums = np.zeros((len(snps), values.shape[1]))
    stop = start + len(values)
    for place in range(len(snps)):
        row = packed[snps[place]]
        for byte in range(start // 4, (stop + 3) // 4):
            if row[byte] & ~(row[byte] >> 1) & 0x55:
                for person in range(max(start, 4 * byte), min(stop, 4 * byte + 4)):
                    if row[byte] >> 2 * (person % 4) & 3 == UNCALLED_CODE:
                        for column in range(values.shape[1]):
                            sums[place, column] += values[person - start, column]
    return sums
