"""The pairs of traits that a method calls causal, by the rule of Hu et al. (2022)."""

import numpy as np

from simkit.scoring.contract import metric
from simkit.scoring.fits import Fits, Score
from simkit.support.arrays import Flags

MIN_INSTRUMENTS = 4
MAX_GENETIC_CORRELATION = 0.75
MIN_GCP = 0.6


def among_traits(fits: Fits) -> Fits:
    """The pairs whose outcome is no negative control; none, in a study that has no pairs."""
    if "negative_control" not in fits.columns.table:
        return fits.where(np.zeros(len(fits), bool))
    return fits.where(fits["negative_control"] == 0)


def has_pairs(fits: Fits) -> bool:
    return bool(among_traits(fits))


def tested(pairs: Fits) -> Flags:
    """Those with a p-value, from enough instruments."""
    return pairs["ok"] & ~np.isnan(pairs.pvalue) & ~(pairs.n_instruments < MIN_INSTRUMENTS)


def alike(pairs: Fits) -> Flags:
    """Those whose traits are genetically too nearly one for either to be called a cause."""
    if "ldsc_r_g" not in pairs.columns.table:
        return np.zeros(len(pairs), bool)
    return np.abs(pairs["ldsc_r_g"]) >= MAX_GENETIC_CORRELATION


def level(pairs: Fits) -> float:
    """Bonferroni's, over all the pairs. LCV has one test for both directions of a pair."""
    if pairs.method.estimand != "gcp":
        return pairs.alpha / len(pairs)
    return pairs.alpha / len(set(map(frozenset, zip(pairs.exposure, pairs.outcome, strict=True))))


def called(pairs: Fits) -> Flags:
    found = tested(pairs) & ~alike(pairs) & (pairs.pvalue < level(pairs))
    return found & (pairs.estimate > MIN_GCP) if pairs.method.estimand == "gcp" else found


def score_of(pairs: Fits, value: float) -> Score:
    """Negative controls count neither as used nor as failed."""
    return Score(value, n_used=len(pairs), n_failed=int(np.isnan(pairs.pvalue).sum()))


@metric("discoveries", needs=["pvalue"], keep_failed=True, applies=has_pairs)
def discoveries(fits: Fits) -> Score:
    """The number of pairs of traits that are significant after Bonferroni's correction."""
    pairs = among_traits(fits)
    return score_of(pairs, called(pairs).sum())
