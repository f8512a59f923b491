"""The estimates from two GWAS of one exposure, against each other."""

from collections.abc import Sequence
from typing import Self

import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.pair_panel import PairPanel, threshold
from simkit.figures.source import Sources
from simkit.figures.style import GUIDE, RED, SKY, Look, Styles, scientific, short

COLUMNS = ["exposure", "estimate", "ci_lower", "ci_upper"]
LOOKS: dict[str, Look] = {
    "other traits": {"color": SKY, "marker": "o", "linestyle": ""},
    "negative controls": {"color": RED, "marker": "s", "linestyle": ""},
}


class Agreement(PairPanel):
    """For each method, a point for each outcome of the scenario's first two exposures."""

    name = "agreement"
    key = "Bars are 95% intervals, and the dashed line is equality."

    only: str | None = None
    """The one label to show."""

    def expanded(self, sources: Sources) -> list[Self]:
        titles = {
            fits.method.label: f"{fits.method.name}, p < {scientific(threshold(fits))}"
            for fits in self.fits(sources)
        }
        panels = [self.model_copy(update={"only": k, "title": t}) for k, t in titles.items()]
        return panels or [self]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        rows = self.rows(sources, "negative_control").dropna(subset="estimate")
        rows = rows[rows["method"] == self.shown(self.only or "")]
        shared = ["method", "outcome", "negative_control"]
        x, y = (
            rows[rows["exposure"] == name][shared + COLUMNS]
            for name in self.parameters(sources)["exposures"][:2]
        )
        return x.merge(y, on=shared)

    def height(self, numbers: pd.DataFrame) -> float:
        return 3.0

    def entries(self, numbers: pd.DataFrame, styles: Styles) -> dict[str, Look]:
        return LOOKS

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        axes.axline((0, 0), slope=1, **GUIDE)
        for control, rows in numbers.groupby("negative_control"):
            look = LOOKS["negative controls" if control else "other traits"]
            x, y = rows["estimate_x"], rows["estimate_y"]
            axes.hlines(y, rows["ci_lower_x"], rows["ci_upper_x"], look["color"], linewidth=0.5)
            axes.vlines(x, rows["ci_lower_y"], rows["ci_upper_y"], look["color"], linewidth=0.5)
            axes.plot(x, y, markersize=2.5, **look)
        x, y = (short(numbers[f"exposure_{axis}"].iloc[0], 30) for axis in "xy")
        axes.set(xlabel=f"Estimate from {x}", ylabel=f"Estimate from {y}")

    @classmethod
    def align(cls, drawn: Sequence[tuple[Axes, pd.DataFrame]]) -> None:
        estimates = pd.concat(numbers for _, numbers in drawn)[["estimate_x", "estimate_y"]].stack()
        low, high = min(estimates.min(), 0), max(estimates.max(), 0)
        margin = 0.25 * (high - low) or 0.1
        for axes, _ in drawn:
            axes.set(xlim=(low - margin, high + margin), ylim=(low - margin, high + margin))
