"""How an exposure's instruments change with the threshold."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.pair_panel import PAIR, PairPanel
from simkit.figures.source import Sources
from simkit.figures.style import BLUE, ORANGE, Look, Styles, scientific
from simkit.scoring.fits import Fits

LOOKS: list[Look] = [{"color": BLUE, "marker": "o"}, {"color": ORANGE, "marker": "s"}]


class Strength(PairPanel):
    """A column of MR-APSS's results at each threshold, with a line for each of two exposures."""

    name = "strength"
    key = "Points are medians over the outcomes, and bars hold the middle 90% of them."

    column: str
    y: str

    def fits(self, sources: Sources) -> list[Fits]:
        return [f for f in super().fits(sources) if f.method.name.startswith("mr-apss")]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        rows = self.rows(sources, *{self.column} - {"n_instruments"})
        # The exposures are two studies of one trait, and so no outcomes of each other.
        rows = rows[~rows["outcome"].isin(rows["exposure"])].dropna(subset=self.column)
        return rows[[*PAIR, "p_threshold"]].assign(column=self.column, value=rows[self.column])

    def entries(self, numbers: pd.DataFrame, styles: Styles) -> dict[str, Look]:
        return dict(zip(sorted(set(numbers["exposure"])), LOOKS, strict=False))

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        thresholds = np.unique(numbers["p_threshold"])
        for exposure, look in self.entries(numbers, styles).items():
            rows = numbers[numbers["exposure"] == exposure]
            spread = rows.groupby("p_threshold")["value"].quantile([0.05, 0.5, 0.95]).unstack()
            x = np.searchsorted(thresholds, spread.index)
            axes.vlines(x, spread[0.05], spread[0.95], look["color"])
            axes.plot(x, spread[0.5], **look)
        axes.set_xticks(range(len(thresholds)), [scientific(p) for p in thresholds])
        axes.set(xlabel="Threshold of the instruments' p-values", ylabel=self.y, ylim=(0, None))
        axes.grid(axis="y")
