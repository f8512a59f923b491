"""What the methods share: the forms of a table of instruments, its redraws and its doubts."""

from collections.abc import Iterator
from math import sqrt
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Instruments

Draws = Annotated[int, Field(ge=2, le=1_000_000)]

CHI2_95 = 3.841458820694124
"""The 95th centile of χ² with one degree of freedom."""
ENOUGH_STRENGTH = 20
"""The effective sample size from which Ye, Shao and Kang trust a normal approximation."""
BATCH_VALUES = 1 << 15
"""Redrawn tables are made this many values at a time, which the processor's cache can hold."""


class Effects(NamedTuple):
    """Effects on the exposure and the outcome, and their standard errors."""

    x: Floats
    y: Floats
    sx: Floats
    sy: Floats

    @property
    def ratio(self) -> Floats:
        return self.y / self.x

    @property
    def ratio_se(self) -> Floats:
        """By the delta method, with the error in both effects."""
        return np.hypot(self.sy, self.ratio * self.sx) / np.abs(self.x)

    def redraw(self, rng: np.random.Generator, tables: int) -> tuple[Floats, Floats]:
        """New `x` and `y` around these, a row to a table."""
        x, y = rng.standard_normal((2, tables, len(self.x)))
        return self.x + self.sx * x, self.y + self.sy * y


def canonical(data: Instruments) -> Effects:
    """The effects of the exposure-raising alleles, the weakest instrument first.

    Random draws and tie-breaks then depend on neither the order of rows nor the coding of alleles.
    """
    x, y = data.beta_exposure, data.beta_outcome
    x, y = np.abs(x), np.where(x == 0, np.abs(y), np.sign(x) * y)
    order = np.lexsort((y / data.se_outcome, x / data.se_exposure))
    return Effects(x[order], y[order], data.se_exposure[order], data.se_outcome[order])


def require_effects(data: Instruments, at_least: int) -> int:
    """Count the instruments whose effect on the exposure is not 0, and decline if too few."""
    count = int(np.count_nonzero(data.beta_exposure))
    if count < at_least:
        raise Skip(
            f"needs at least {at_least} instruments whose effect on the exposure is not 0, "
            f"and has {count}"
        )
    return count


def with_ratios(data: Instruments, at_least: int) -> tuple[Effects, str]:
    """The instruments whose ratio y / x exists, and a message if that is not all of them."""
    effects, zeros = data.shared(canonical), len(data) - require_effects(data, at_least)
    if not zeros:
        return effects, ""
    message = f"left out {zeros} of {len(data)} instruments, whose effect on the exposure is 0"
    return Effects(*(column[zeros:] for column in effects)), message


def batches(rows: int, width: int) -> Iterator[slice]:
    """Cut `rows` rows of `width` values into batches, so that memory stays bounded."""
    size = max(1, BATCH_VALUES // width)
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def mad(values: Floats) -> Floats:
    """The median absolute deviation along the last axis, scaled to estimate a normal SD."""
    return 1.4826 * _median(np.abs(values - _median(values)[..., None]))


def _median(values: Floats) -> Floats:
    # numpy's SIMD sort beats np.median several times over on many short rows.
    ordered, count = np.sort(values), values.shape[-1]
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2


def effective_size(mean_f: float, count: int) -> float:
    """The joint strength of instruments, each of which may be weak."""
    return (mean_f - 1) * sqrt(count)


def weakness(size: float) -> str:
    """A message if this effective sample size is too small to identify the effect."""
    if size >= ENOUGH_STRENGTH:
        return ""
    return f"weak instruments: the effective sample size is {size:.1f}, below {ENOUGH_STRENGTH}"


def table_weakness(data: Instruments) -> str:
    """`weakness` of all the instruments together."""
    z = data.z_exposure
    return weakness(effective_size(float(z @ z) / len(z), len(z)))
