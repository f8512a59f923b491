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
LOW_BITS = np.uint64(0x5555555555555555)
"""The low bit of each of a word's 32 calls."""
ONE = np.uint64(1)


@compiled
def count_codes(packed: Packed, start: int, stop: int) -> Integers:
    """SNPs × 4: how many of the people from `start` to `stop` have each code."""
    counts = np.zeros((len(packed), 4), np.int64)
    # Those in whole 64-bit words are counted by the word, and the few at either end singly.
    first = min(stop, -(-start // 4) * 4)
    last = stop - (stop - first) % 32
    for snp in range(len(packed)):
        row, low, high, both = packed[snp], 0, 0, 0
        for word in row[first // 4 : last // 4].view(np.uint64):
            low += ones(word & LOW_BITS)
            high += ones(word & ~LOW_BITS)
            both += ones(word & word >> ONE & LOW_BITS)
        counts[snp] = last - first - low - high + both, low - both, high - both, both
        for people in range(start, first), range(last, stop):
            for person in people:
                counts[snp, row[person // 4] >> 2 * (person % 4) & 3] += 1
    return counts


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


@compiled
def ones(word: np.uint64) -> int:
    """The bits that are set. The compiler knows this idiom, and emits one instruction."""
    word -= word >> ONE & LOW_BITS
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + (word >> np.uint64(2) & pairs)
    word = word + (word >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56))  # type: ignore[return-value]
