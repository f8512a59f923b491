"""How well a method ranks the genes of a locus."""

from dataclasses import dataclass

import numpy as np

from simkit.scoring.contract import metric
from simkit.scoring.fits import Fits
from simkit.support.arrays import Floats, Integers


@dataclass(frozen=True)
class Hits:
    """The causal genes that were called with the right sign, by locus and falling score."""

    locus: Integers
    precision: Floats
    number: Integers
    """1 for a locus's first hit, and so on."""
    n_causal: Integers


def hits(locus: Integers, score: Floats, truth: Floats, estimate: Floats) -> Hits:
    """A locus's genes enter by falling score: ties together, and those without one last."""
    score = np.where(np.isnan(score), -np.inf, score)
    order = np.lexsort((-score, locus))
    locus, score, truth, estimate = locus[order], score[order], truth[order], estimate[order]
    at = np.flatnonzero(np.sign(estimate) * np.sign(truth) > 0)
    ends_of_ties = 1 + np.flatnonzero(np.r_[(score[1:] != score[:-1]) | (np.diff(locus) > 0), True])
    start = np.searchsorted(locus, locus[at])
    end = ends_of_ties[np.searchsorted(ends_of_ties, at, side="right")]
    earlier = np.searchsorted(at, start)
    return Hits(
        locus=locus[at],
        precision=(np.searchsorted(at, end) - earlier) / (end - start),
        number=np.arange(1, len(at) + 1) - earlier,
        n_causal=np.bincount(locus[truth != 0])[locus[at]],
    )


def scored_loci(fits: Fits) -> Fits:
    """The genes of known effect, in the replicates that have a causal one."""
    causal = np.isin(fits.replicate, fits.replicate[np.abs(fits.truth) > 0])
    return fits.where(causal & np.isfinite(fits.truth))


def has_causal_genes(fits: Fits) -> bool:
    return "gene" in fits.columns.table and bool(np.any(np.abs(fits.truth) > 0))


@metric("auprc", needs=["score"], truth="known", keep_failed=True, applies=has_causal_genes)
def auprc(fits: Fits) -> Floats:
    """The area under the precision-recall curve, where a call needs the right sign."""
    found = hits(fits.unit, fits.score, fits.truth, fits.estimate)
    areas = np.bincount(found.locus, found.precision / found.n_causal, len(fits.replicates))
    return np.where(np.isin(fits.replicate, scored_loci(fits).replicates), areas[fits.unit], np.nan)
