"""The passes over the people: products of the dosages with vectors, and with each other."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from simkit.support.arrays import Floats, Integers, aligned_zeros, read_only, vectorised

BLOCK_BYTES = 4032
"""Of each instrument: few enough to stay in the cache, whose sets a power of two would crowd."""
TILE = 4

Numbers = NDArray[Any]
Four = tuple[Any, Any, Any, Any]


@dataclass(frozen=True)
class Regressors:
    """The matrix X = [1, Z], where Z is the `kept` instruments' dosages less their `means`."""

    dosages: Numbers
    """Instruments × people. Whole calls are held as bytes, which makes every pass quicker."""
    kept: Integers
    means: Floats

    @classmethod
    def uncentred(cls, dosages: Floats) -> Self:
        """From people × instruments."""
        calls, k = np.empty_like(dosages, np.int8), dosages.shape[1]
        whole = _copy_calls(read_only(dosages.ravel("K")), calls.ravel("K"))
        return cls(read_only((calls if whole else dosages).T), np.arange(k), np.zeros(k))

    def combine(self, slopes: Floats) -> Floats:
        """Z @ slopes."""
        combined = np.full(self.dosages.shape[1], -self.means @ slopes)
        _add_rows(combined, self.dosages, self.kept, read_only(slopes))
        return combined

    def predict(self, coefficients: Floats) -> Floats:
        """X @ coefficients."""
        return coefficients[0] + self.combine(coefficients[1:])

    def products(self, values: Floats) -> Floats:
        """X' @ values."""
        total, products = values.sum(), _dot_rows(self.dosages, self.kept, read_only(values))
        return np.append(total, products - total * self.means)

    def gram(self) -> Floats:
        """X'X. A block of whole calls sums exactly in 16 bits, at a quarter of the cost."""
        whole = self.dosages.dtype == np.int8 and not self.means.any()
        return self.grams(np.ones(self.dosages.shape[1], np.int16 if whole else float))[0]

    def grams(self, *weights: Numbers) -> Floats:
        """X' diag(w) X for each w, in one pass. Blocks of people are summed in the type of w."""
        n, k, dtype = self.dosages.shape[1], len(self.kept), weights[0].dtype
        size, width = -(-(k + 1) // TILE) * TILE, BLOCK_BYTES // dtype.itemsize
        grams = np.zeros((len(weights), size, size))
        block, scratch = aligned_zeros((size, width), dtype), aligned_zeros((TILE, width), dtype)
        block[0] = 1
        means = self.means.astype(dtype)
        for start in range(0, n, width):
            _fill(block[1:], self.dosages, self.kept, means, start)
            for gram, weight in zip(grams, weights, strict=True):
                _add_lower_triangle(gram, block, weight[start : start + width], scratch)
        grams = grams[:, : k + 1, : k + 1]
        return np.where(np.tri(k + 1, dtype=bool), grams, grams.transpose(0, 2, 1))


@vectorised
def _copy_calls(dosages: Floats, calls: Integers) -> bool:
    """Whether all dosages are 0, 1 or 2, in which case `calls` now holds them."""
    others = 0
    for i in range(len(dosages)):
        calls[i] = (dosages[i] == 1) + 2 * (dosages[i] == 2)
        others += calls[i] != dosages[i]
    return others == 0


@vectorised
def _add_rows(total: Floats, matrix: Numbers, rows: Integers, factors: Floats) -> None:
    for at in range(len(rows)):
        row, factor = matrix[rows[at]], factors[at]
        for i in range(len(total)):
            total[i] += factor * row[i]


@vectorised
def _dot_rows(matrix: Numbers, rows: Integers, values: Floats) -> Floats:
    products = np.empty(len(rows))
    for at in range(len(rows)):
        row, total = matrix[rows[at]], 0.0
        for i in range(len(values)):
            total += row[i] * values[i]
        products[at] = total
    return products


@vectorised
def _fill(block: Numbers, matrix: Numbers, rows: Integers, means: Numbers, start: int) -> None:
    for at in range(len(rows)):
        row, mean = matrix[rows[at], start : start + block.shape[1]], means[at]
        for i in range(len(row)):
            block[at, i] = row[i] - mean


@vectorised
def _add_lower_triangle(gram: Floats, block: Numbers, weight: Numbers, scaled: Numbers) -> None:
    """gram += block diag(weight) block', in 4 × 2 tiles whose sums stay in registers.

    BLAS has no weighted form of this product, and none for integers.
    """
    zero = block.dtype.type(0)
    for row in range(0, len(block), TILE):
        for down in range(TILE):
            for i in range(len(weight)):
                scaled[down, i] = block[row + down, i] * weight[i]
        for column in range(0, row + TILE, 2):
            left = right = (zero, zero, zero, zero)
            for i in range(len(weight)):
                four = scaled[0, i], scaled[1, i], scaled[2, i], scaled[3, i]
                left = _plus(left, block[column, i], four)
                right = _plus(right, block[column + 1, i], four)
            for down in range(TILE):
                gram[row + down, column] += left[down]
                gram[row + down, column + 1] += right[down]


@vectorised
def _plus(sums: Four, a: Any, b: Four) -> Four:
    own = type(a)  # numba would widen integers to 64 bits.
    return (
        own(sums[0] + a * b[0]),
        own(sums[1] + a * b[1]),
        own(sums[2] + a * b[2]),
        own(sums[3] + a * b[3]),
    )
