"""How well a method ranks the genes of a locus."""

import numpy as np
import pandas as pd

from simkit.scoring.contract import metric
from simkit.scoring.fits import Fits
from simkit.support.arrays import Floats


def hits(fits: Fits) -> pd.DataFrame:
    """The causal genes called with the right sign, and the precision and recall at each.

    A replicate's genes enter by decreasing score, ties together and those without a score last.
    """
    ranked = pd.DataFrame(
        {
            "replicate": fits.replicate,
            "score": np.where(np.isnan(fits.score), -np.inf, fits.score),
            "causal": fits.truth != 0,
            "hit": np.sign(fits.estimate) * np.sign(fits.truth) > 0,
        }
    )
    genes = ranked.groupby("replicate")
    ranked["called"] = genes["score"].rank(method="max", ascending=False)
    ranked["n_causal"] = genes["causal"].transform("sum")
    found = ranked[ranked["hit"]]
    scores = found.groupby("replicate")["score"]
    return found.assign(
        precision=scores.rank(method="max", ascending=False) / found["called"],
        recall=scores.rank(method="first", ascending=False) / found["n_causal"],
    )


def scored_loci(fits: Fits) -> Fits:
    """The replicates that have an answer and a causal gene."""
    fits = fits.where(fits["ok"] & np.isfinite(fits.truth))
    return fits.where(np.isin(fits.replicate, fits.replicate[fits.truth != 0]))


def has_causal_genes(fits: Fits) -> bool:
    return "gene" in fits.columns.table and bool(np.any(np.abs(fits.truth) > 0))


@metric("auprc", needs=["score"], truth="known", keep_failed=True, applies=has_causal_genes)
def auprc(fits: Fits) -> Floats:
    """The area under the precision-recall curve, where a call needs the right sign."""
    loci = scored_loci(fits)
    found = hits(loci)
    areas = (found["precision"] / found["n_causal"]).groupby(found["replicate"]).sum()
    return areas.reindex(loci.replicates, fill_value=0.0).reindex(fits.replicate).to_numpy(float)
