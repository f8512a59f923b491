"""Precision against recall, as genes are called in order of score."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.contract import Panel, Plan, for_each_setting
from simkit.figures.source import Source, Sources
from simkit.figures.style import Styles
from simkit.scoring.auprc import hits, scored_loci


class PrecisionRecall(Panel):
    """Each method's mean precision-recall curve in one setting."""

    name = "precision-recall"
    key = (
        "Precision is averaged over replicates at each recall, as 0 where a wrong sign puts that "
        "recall out of reach, so the area under a curve is the method's AUPRC."
    )

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        words = {"id": cls.name, "title": "Precision and recall"}
        yield from for_each_setting(cls(), source.settings_with("auprc"), **words)

    def numbers(self, sources: Sources) -> pd.DataFrame:
        rows = []
        for fits in self.fits(sources):
            if loci := scored_loci(fits):
                found = hits(loci)
                # A hit spans the recall from the hit before it to its own.
                starts, ends = (found.number - 1) / found.n_causal, found.number / found.n_causal
                for recall in np.unique(np.r_[ends, 1.0]):
                    spanning = (starts < recall) & (recall <= ends)
                    precision = found.precision[spanning].sum() / len(loci.replicates)
                    rows.append((self.shown(fits.method.label), recall, precision))
        return pd.DataFrame(rows, columns=["method", "recall", "precision"])

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        methods = numbers.groupby("method", sort=False)
        for place, (label, curve) in enumerate(methods, 1):
            edges, precision = np.r_[0, curve["recall"]], curve["precision"].to_numpy()
            axes.stairs(precision, edges, baseline=None, color=styles[label]["color"])
            # Markers stand apart along each step, so that equal curves all show.
            along = edges[:-1] + np.diff(edges) * place / (len(methods) + 1)
            axes.plot(along, precision, linestyle="", **styles[label])
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(-0.03, 1.03))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
