"""From calls (SNPs × people, negative where missing) to standardised genotypes."""

import numpy as np
from numpy.typing import DTypeLike

from simkit.support.arrays import Floats, Integers, read_only, vectorised


def moments(calls: Integers) -> tuple[Floats, Floats]:
    """Each SNP's mean dosage, and the factor that gives it variance 1, or 0 if it is fixed."""
    mean, scale = np.empty((2, len(calls)))
    _moments(read_only(calls), mean, scale)
    return mean, scale


@vectorised
def _moments(calls: Integers, mean: Floats, scale: Floats) -> None:
    for snp, row in enumerate(calls):
        called = total = squares = 0
        for person in range(len(row)):
            copies = max(row[person], 0)
            called += row[person] >= 0
            total += copies
            squares += copies * copies
        scatter = squares * called - total * total
        mean[snp] = total / max(called, 1)
        scale[snp] = np.sqrt(len(row) * called / scatter) if scatter else 0.0


def standardised(calls: Integers, mean: Floats, scale: Floats, dtype: DTypeLike = float) -> Floats:
    """SNPs × people, centred and scaled. A missing call becomes 0."""
    values = np.empty(calls.shape, dtype)
    _standardise(read_only(calls), read_only(mean), read_only(scale), values)
    return values


@vectorised
def _standardise(calls: Integers, mean: Floats, scale: Floats, values: Floats) -> None:
    for snp, row in enumerate(calls):
        centre, factor = mean[snp], scale[snp]
        for person in range(len(row)):
            values[snp, person] = (row[person] - centre) * factor if row[person] >= 0 else 0.0
