"""The weighted mode of the instruments' ratios."""

from math import exp
from typing import Annotated

import numpy as np
from pydantic import Field

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.instruments.effects import Draws, batches, mad, with_ratios
from simkit.support.arrays import Floats, Integers, vectorised
from simkit.views import Instruments

# Peaks are first found on NODES_PER_BANDWIDTH nodes to a bandwidth. A kernel covers WIDTH nodes,
# and is tabulated for OFFSETS places of its centre between two of them.
NODES_PER_BANDWIDTH, WIDTH, OFFSETS = 3, 32, 32
_distances = np.arange(WIDTH) - (WIDTH // 2 - 1) - (np.arange(OFFSETS)[:, None] + 0.5) / OFFSETS
KERNELS = np.exp(-0.5 * (_distances / NODES_PER_BANDWIDTH) ** 2)
CONTENDER = 0.975
"""The nodes miss a peak's height by under 2%, so no lower one can prove the highest."""


@method(
    "weighted-mode",
    min_instruments=3,
    citation="Hartwig, Davey Smith and Bowden (2017), Int J Epidemiol 46:1985",
)
def weighted_mode(
    data: Instruments,
    *,
    rng: np.random.Generator,
    draws: Draws = 1000,
    phi: Annotated[float, Field(gt=0)] = 1.0,
) -> Estimate:
    """The weighted mode of the ratios, valid if the largest group of like instruments is valid.

    Parameters
    ----------
    draws
        The size of the parametric bootstrap that gives the SE.
    phi
        A factor on the kernel's bandwidth.
    """
    effects, message = with_ratios(data, at_least=3)
    ratio, ratio_se = effects.ratio, effects.ratio_se
    weights, count = ratio_se**-2, len(ratio)
    # The bandwidth's floor only matters when most ratios are equal; it follows their units.
    narrowest = 1e-8 * ratio_se.min()
    density = np.empty((count + 1) * WIDTH)

    def modes(ratios: Floats) -> tuple[Floats, Floats]:
        spread = np.minimum(ratios.std(axis=1, ddof=1), mad(ratios))
        bandwidths = np.maximum(narrowest, phi * 0.9 * count**-0.2 * spread)
        out = np.empty(len(ratios))
        _highest_peaks(ratios, np.argsort(ratios), weights, bandwidths, density, out)
        return out, bandwidths

    bootstrap = np.empty(draws)
    for batch in batches(draws, count):
        noise = rng.standard_normal((batch.stop - batch.start, count))
        bootstrap[batch] = modes(ratio + ratio_se * noise)[0]
    (mode,), (bandwidth,) = modes(ratio[None])
    return Estimate(mode, float(mad(bootstrap)), df=count - 1, message=message, bandwidth=bandwidth)


@vectorised
def _highest_peaks(
    ratios: Floats,
    order: Integers,
    weights: Floats,
    bandwidths: Floats,
    density: Floats,
    out: Floats,
) -> None:
    """The maximiser of each row's kernel density. `density` is scratch space."""
    count = len(weights)
    places = np.empty(count)
    for row in range(len(ratios)):
        values, ranked = ratios[row], order[row]
        spacing = bandwidths[row] / NODES_PER_BANDWIDTH
        # Gaps wider than a kernel are closed up, so that a far ratio costs no more than a near one.
        places[0] = 0.0
        for rank in range(1, count):
            gap = (values[ranked[rank]] - values[ranked[rank - 1]]) / spacing
            places[rank] = places[rank - 1] + (gap if gap < WIDTH else WIDTH)
        nodes = int(places[count - 1]) + WIDTH
        for node in range(nodes):
            density[node] = 0.0
        for rank in range(count):
            first = int(places[rank])
            kernel = KERNELS[int((places[rank] - first) * OFFSETS)]
            covered, weight = density[first:], weights[ranked[rank]]
            for node in range(WIDTH):
                covered[node] += weight * kernel[node]
        top = 0.0
        for node in range(nodes):
            if density[node] > top:
                top = density[node]

        highest, rank = -1.0, 0
        for node in range(1, nodes - 1):
            if density[node] < CONTENDER * top:
                continue
            if density[node - 1] <= density[node] >= density[node + 1]:
                place = node - (WIDTH // 2 - 1)
                while rank < count - 1 and places[rank] + places[rank + 1] < 2 * place:
                    rank += 1
                start = values[ranked[rank]] + (place - places[rank]) * spacing
                peak, height = _climb(values, weights, bandwidths[row], start)
                if height > highest:
                    out[row], highest = peak, height


@vectorised
def _climb(values: Floats, weights: Floats, bandwidth: float, at: float) -> tuple[float, float]:
    """Newton's steps on the log of the exact density, to the nearest peak and its height."""
    height = 0.0
    for _ in range(100):
        height = first = second = 0.0
        for j in range(len(values)):
            t = (values[j] - at) / bandwidth
            if t * t < 49:
                mass = weights[j] * exp(-0.5 * t * t)
                height += mass
                first += mass * t
                second += mass * t * t
        slope = first / height
        curvature = 1 + slope * slope - second / height
        # Where the top is nearly flat, Newton's step would leap off it.
        least = NODES_PER_BANDWIDTH * abs(slope) + 1e-12
        step = slope / (curvature if curvature > least else least)
        at += step * bandwidth
        if abs(step) < 1e-4:
            break
    return at, height
