"""The contamination mixture."""

from math import sqrt
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import chdtrc

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate, doubts
from simkit.methods.instruments.effects import CHI2_95, with_ratios
from simkit.methods.instruments.ivw import through_origin
from simkit.support.arrays import Floats, vectorised
from simkit.support.errors import Skip
from simkit.views import Instruments

Positive = Annotated[float, Field(gt=0)]

HALF_WIDTHS = 150 * 2 ** np.arange(11)
"""The grid's steps on each side of 0: the first of these that holds the whole 95% set."""


@method("conmix", min_instruments=3, citation="Burgess et al. (2020), Nature Communications 11:376")
def conmix(
    data: Instruments, *, psi: Positive | None = None, step: Positive | None = None
) -> Estimate:
    """The contamination mixture: a profile likelihood in which each instrument is valid or not.

    Parameters
    ----------
    psi
        The SD of the invalid instruments' ratios; by default 1.5 times that of all the ratios.
    step
        The grid's spacing; by default 0.01, or the nearest power of ten that suits the units.
    """
    effects, left_out = with_ratios(data, at_least=3)
    x, y, ratio = effects.x / effects.sy, effects.y / effects.sy, effects.ratio
    psi = psi or 1.5 * float(ratio.std(ddof=1))
    step = step or _step(through_origin(x, y).se)
    # At θ, calling an instrument valid raises its log-likelihood by gain − (y − θx)² / 2.
    inflation = 1 + (psi * x) ** 2
    gain = (np.log(inflation) + y * y / inflation) / 2

    for half in HALF_WIDTHS:
        grid = np.arange(-half, half + 1) / (1 / step)  # 0.7, where a product gives 0.70…01
        profile = _profile(x, y, gain, grid)
        best = int(profile.argmax())
        valid = (y - grid[best] * x) ** 2 < 2 * gain
        n_valid = int(valid.sum())
        phi = max(1.0, through_origin(x[valid], y[valid]).dispersion) if n_valid > 1 else 1.0
        cut = profile[best] - CHI2_95 * phi**2 / 2
        # No θ beyond an end can do better than each instrument at its own best θ there.
        beyond = [
            np.maximum(0, gain - np.maximum(0, grid[-1] * x - side * y) ** 2 / 2).sum()
            for side in (-1, 1)
        ]
        if max(beyond) < (cut if cut > 0 else profile[best]):
            break
    if not n_valid:
        raise Skip("no instrument looks valid at any effect on the grid")

    inside = np.flatnonzero(profile > cut)
    n_intervals = 1 + int(np.sum(np.diff(inside) > 1))
    open_below, open_above = (bool(bound >= cut) for bound in beyond)
    return Estimate(
        grid[best],
        pvalue=chdtrc(1, 2 * (profile[best] - profile[half]) / phi**2),
        ci_lower=-np.inf if open_below else grid[inside[0]],
        ci_upper=np.inf if open_above else grid[inside[-1]],
        message=doubts(
            left_out,
            "the 95% set has no bound" if open_below or open_above else "",
            f"the 95% set is {n_intervals} intervals, which are spanned" if n_intervals > 1 else "",
        ),
        identified=not (open_below or open_above),
        n_kept=n_valid,
        n_intervals=n_intervals,
        psi=psi,
        phi=phi,
    )


def _step(se: float) -> float:
    """The authors' 0.01, unless the 95% set would fall between two points or hold thousands."""
    exponent = np.clip(-2, np.ceil(np.log10(se / 200)), np.floor(np.log10(4 * se)))
    return float(10**exponent)


@vectorised
def _profile(x: Floats, y: Floats, gain: Floats, grid: Floats) -> Floats:
    """The log-likelihood on an even grid, above that with every instrument invalid."""
    profile = np.zeros(len(grid))
    step = grid[1] - grid[0]
    for j in range(len(x)):
        reach = sqrt(2 * gain[j])
        first = ((y[j] - reach) / x[j] - grid[0]) / step
        last = ((y[j] + reach) / x[j] - grid[0]) / step + 2
        first = first if first > 0 else 0.0
        last = last if last < len(grid) else len(grid)
        if first < last:
            thetas, sums = grid[int(first) : int(last)], profile[int(first) : int(last)]
            for point in range(len(sums)):
                rise = gain[j] - (y[j] - thetas[point] * x[j]) ** 2 / 2
                sums[point] += rise if rise > 0 else 0.0
    return profile
