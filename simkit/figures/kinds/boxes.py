"""The spread of any columns of the results, in groups."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from simkit.figures.contract import Panel
from simkit.figures.source import Sources
from simkit.figures.style import Styles
from simkit.scoring.fits import Fits
from simkit.support.models import Model


class Series(Model):
    method: str
    """A label, in which ``{}`` stands for the group."""
    column: str


class Boxes(Panel):
    """A box for each group and series."""

    name = "boxes"
    legend = False
    key = "Boxes hold the middle half of the replicates, and whiskers the middle 90%."

    groups: list[str]
    series: dict[str, Series]
    x: str
    y: str
    log: bool = False

    def fits(self, sources: Sources) -> list[Fits]:
        labels = [each.method.format(g) for g in self.groups for each in self.series.values()]
        return sources[self.scenario].select(self.where, labels)

    def numbers(self, sources: Sources) -> pd.DataFrame:
        rows = [
            (group, name, each.column, int(replicate), value)
            for group in self.groups
            for name, each in self.series.items()
            for fits in self.fits(sources)
            if fits.method.label == each.method.format(group) and each.column in fits.columns.table
            for replicate, value in zip(fits.replicate, fits[each.column], strict=True)
            if np.isfinite(value)
        ]
        return pd.DataFrame(rows, columns=["group", "series", "column", "replicate", "value"])

    def height(self, numbers: pd.DataFrame) -> float:
        return 2.9

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        import seaborn  # It takes half a second, which runs without boxes need not wait.

        names = numbers["series"].nunique()
        seaborn.boxplot(
            numbers,
            x="group",
            y="value",
            hue="series",
            palette=seaborn.color_palette("colorblind", names),
            whis=(5, 95),
            showfliers=False,
            fill=False,
            gap=0.2,
            linewidth=0.9,
            log_scale=self.log,
            ax=axes,
        )
        axes.legend(loc="upper left")
        axes.set(xlabel=self.x, ylabel=self.y)
        if self.log:
            axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"1e{np.log10(y):.0f}"))
            axes.yaxis.set_minor_formatter(NullFormatter())
        else:
            axes.set_ylim(bottom=0)
        axes.grid(axis="y")
