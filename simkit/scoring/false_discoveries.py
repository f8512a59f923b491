"""The discovered pairs of traits that have no effect."""

import numpy as np

from simkit.scoring.contract import metric
from simkit.scoring.discoveries import among_traits, called, score_of
from simkit.scoring.fits import Fits, Score


def has_known_pairs(fits: Fits) -> bool:
    return bool(np.isfinite(among_traits(fits).truth).any())


@metric("false_discoveries", needs=["pvalue"], keep_failed=True, applies=has_known_pairs)
def false_discoveries(fits: Fits) -> Score:
    """The number of discoveries whose true total effect is 0."""
    pairs = among_traits(fits)
    return score_of(pairs, np.sum(called(pairs) & (pairs.truth == 0)))
