"""The estimates from two GWAS of one exposure, against each other."""

from collections.abc import Sequence
from typing import Self

import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.pair_panel import PairPanel, scientific, threshold
from simkit.figures.source import Sources
from simkit.figures.style import GUIDE, RED, SKY, Styles, short

COLUMNS = ["exposure", "estimate", "ci_lower", "ci_upper"]
KINDS = {False: ("other traits", SKY), True: ("negative controls", RED)}


class Agreement(PairPanel):
    """For each method, a point for each outcome of the scenario's first two exposures."""

    name = "agreement"
    legend = False
    key = "Bars are 95% intervals, and the dashed line is equality."

    only: str | None = None
    """The one label to show."""

    def expanded(self, sources: Sources) -> list[Self]:
        titles = {
            fits.method.label: f"{fits.method.name}, p < {scientific(threshold(fits))}"
            for fits in self.fits(sources)
        }
        return [self.model_copy(update={"only": k, "title": t}) for k, t in titles.items()] or [
            self
        ]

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

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        axes.axline((0, 0), slope=1, **GUIDE)
        for control, rows in numbers.groupby("negative_control"):
            label, colour = KINDS[bool(control)]
            x, y = rows["estimate_x"], rows["estimate_y"]
            axes.hlines(y, rows["ci_lower_x"], rows["ci_upper_x"], colour, linewidth=0.5)
            axes.vlines(x, rows["ci_lower_y"], rows["ci_upper_y"], colour, linewidth=0.5)
            axes.plot(x, y, "os"[bool(control)], color=colour, markersize=2.5, label=label)
        x, y = (short(numbers[f"exposure_{axis}"].iloc[0], 30) for axis in "xy")
        axes.set(xlabel=f"Estimate from {x}", ylabel=f"Estimate from {y}")

    @classmethod
    def align(cls, row: Sequence[tuple[Axes, pd.DataFrame]]) -> None:
        estimates = pd.concat([numbers[["estimate_x", "estimate_y"]] for _, numbers in row]).stack()
        low, high = min(estimates.min(), 0), max(estimates.max(), 0)
        margin = 0.25 * (high - low) or 0.1
        for axes, _ in row:
            axes.set(xlim=(low - margin, high + margin), ylim=(low - margin, high + margin))
        row[0][0].legend(loc="upper left")
