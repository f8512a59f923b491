"""How well a method ranks the pairs of a causal network."""

import numpy as np

from simkit.scoring.auprc import hits
from simkit.scoring.contract import metric
from simkit.scoring.discoveries import among_traits, score_of, tested
from simkit.scoring.fits import Fits, Score


def has_causal_pairs(fits: Fits) -> bool:
    return fits.method.estimand == "effect" and bool(np.any(np.abs(among_traits(fits).truth) > 0))


@metric("edge_auprc", needs=["pvalue"], truth="known", keep_failed=True, applies=has_causal_pairs)
def edge_auprc(fits: Fits) -> Score:
    """The area under the precision-recall curve of pairs by p-value, with the right sign."""
    pairs = among_traits(fits)
    score, estimate = np.where(tested(pairs), [-pairs.pvalue, pairs.estimate], np.nan)
    # All the pairs are ranked together, as the genes of one locus are.
    found = hits(np.zeros(len(pairs), int), score, pairs.truth, estimate)
    return score_of(pairs, np.sum(found.precision / found.n_causal))
