"""Precision against recall, as genes are called in order of score."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.contract import Panel, Plan, for_each_setting
from simkit.figures.source import Source, Sources
from simkit.figures.style import Styles
from simkit.scoring.auprc import hits, scored_loci

MOST_STEPS = 100
POOLED = "The genes of all replicates are ranked together, and a call needs the right sign."


class PrecisionRecall(Panel):
    """Each method's precision-recall curve in one setting."""

    name = "precision-recall"
    key = (
        "Precision is averaged over replicates at each recall, as 0 where a wrong sign puts that "
        "recall out of reach, so the area under a curve is the method's AUPRC."
    )
    pooled: bool = False
    """Whether to rank the genes of all replicates together, and not average their curves."""

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        if settings := source.settings_with("auprc"):
            # With one causal gene to a locus, the mean curve is a flat line at the AUPRC.
            causal = (np.count_nonzero(fits.truth) / len(fits.replicates) for fits in source.fits)
            panel = cls(pooled=bool(max(causal) <= 1))
            yield from for_each_setting(panel, settings, id=cls.name, title="Precision and recall")

    def reading(self, numbers: pd.DataFrame) -> list[str]:
        return [POOLED if self.pooled else self.key]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        rows = []
        for fits in self.fits(sources):
            if fits["ok"].any() and (loci := scored_loci(fits)):
                locus = np.zeros_like(loci.unit) if self.pooled else loci.unit
                found = hits(locus, loci.score, loci.truth, loci.estimate)
                rankings = 1 if self.pooled else len(loci.replicates)
                # A hit spans the recall from the hit before it to its own.
                starts, ends = (found.number - 1) / found.n_causal, found.number / found.n_causal
                steps = np.unique(np.r_[ends, 1.0])
                if len(steps) > MOST_STEPS:
                    steps = np.arange(1, MOST_STEPS + 1) / MOST_STEPS
                for recall in steps:
                    precision = found.precision[(starts < recall) & (recall <= ends)].sum()
                    rows.append((self.shown(fits.method.label), recall, precision / rankings))
        return pd.DataFrame(rows, columns=["method", "recall", "precision"])

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        methods = numbers.groupby("method", sort=False)
        for place, (label, curve) in enumerate(methods, 1):
            edges, precision = np.r_[0, curve["recall"]], curve["precision"].to_numpy()
            axes.stairs(precision, edges, baseline=None, color=styles[label]["color"])
            # Markers stand apart, so that equal curves all show.
            along = (np.arange(3) + place / (len(methods) + 1)) / 3
            heights = precision[np.searchsorted(edges, along) - 1]
            axes.plot(along, heights, linestyle="", **styles[label])
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(-0.03, 1.03))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
