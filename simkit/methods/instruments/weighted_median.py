"""The weighted median of the instruments' ratios."""

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.instruments.effects import Draws, batches, with_ratios
from simkit.support.arrays import Floats, Integers, compiled
from simkit.views import Instruments


@method(
    "weighted-median",
    min_instruments=3,
    citation="Bowden et al. (2016), Genetic Epidemiology 40:304",
)
def weighted_median(
    data: Instruments, *, rng: np.random.Generator, draws: Draws = 1000
) -> Estimate:
    """The weighted median of the ratios, valid if half of the weight is on valid instruments.

    Parameters
    ----------
    draws
        The size of the parametric bootstrap that gives the SE.
    """
    effects, message = with_ratios(data, at_least=3)
    weights = effects.ratio_se**-2
    weights /= weights.sum()

    def medians(ratios: Floats) -> Floats:
        out = np.empty(len(ratios))
        _interpolate(ratios, np.argsort(ratios), weights, out)
        return out

    bootstrap = np.empty(draws)
    for batch in batches(draws, len(weights)):
        x, y = effects.redraw(rng, batch.stop - batch.start)
        bootstrap[batch] = medians(y / x)
    return Estimate(medians(effects.ratio[None])[0], bootstrap.std(ddof=1), message=message)


@compiled
def _interpolate(ratios: Floats, order: Integers, weights: Floats, out: Floats) -> None:
    """Each ratio stands at the middle of its own weight; read each row off at one half."""
    for row in range(len(ratios)):
        below = order[row, 0]
        position = weights[below] / 2
        for rank in range(1, len(weights)):
            above = order[row, rank]
            gap = (weights[below] + weights[above]) / 2
            if position + gap >= 0.5 or rank == len(weights) - 1:
                rise = ratios[row, above] - ratios[row, below]
                out[row] = ratios[row, below] + rise * (0.5 - position) / gap
                break
            below, position = above, position + gap
