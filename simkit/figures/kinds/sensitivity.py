"""MR-APSS's estimate for one pair, as more of the foreground is taken to be pleiotropy."""

from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.pair_panel import PairPanel
from simkit.figures.source import Sources
from simkit.figures.style import GUIDE, RED, Styles
from simkit.scoring.fits import Fits


class Sensitivity(PairPanel):
    """A point and interval for each of the scenario's fits of MR-APSS, at its option `r_f`."""

    name = "sensitivity"
    legend = False
    key = "Bars are 95% intervals. The dashed line is the truth, where that is known."

    def fits(self, sources: Sources) -> list[Fits]:
        return [fits for fits in super().fits(sources) if fits.method.name.startswith("mr-apss")]

    def expanded(self, sources: Sources) -> list[Self]:
        return [self.titled_by_example(sources)]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        assumed = {
            each.method.label: each.method.options.get("r_f", 0) for each in self.fits(sources)
        }
        rows = self.example(sources, "tau2", "r_f_hat").dropna(subset="estimate")
        return rows.assign(r_f=rows["method"].map(assumed)).sort_values("r_f")

    def height(self, numbers: pd.DataFrame) -> float:
        return 2.9

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        usual = numbers.iloc[numbers["r_f"].abs().argmin()]
        axes.axhline(0, color="0.7", linewidth=0.6)
        if np.isfinite(usual["truth"]):
            axes.axhline(usual["truth"], **GUIDE)
        axes.vlines(numbers["r_f"], numbers["ci_lower"], numbers["ci_upper"], RED)
        axes.plot(numbers["r_f"], numbers["estimate"], "o", color=RED)
        if usual["tau2"] == 0:
            note = "The foreground has no direct effects (τ² = 0), so r_f changes no estimate."
        else:
            note = f"The estimate would be 0 at r_f = {usual['r_f_hat']:.2f}."
        label = "r_f, the assumed correlation of instrument strength and direct effect"
        axes.set(xlabel=f"{label}\n{note}", ylabel="Estimate")
