"""The spread of any columns of the results, in groups."""

from itertools import chain, cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from simkit.figures.contract import Panel
from simkit.figures.source import Sources
from simkit.figures.style import BLUE, FIXED, ORANGE, Styles
from simkit.scoring.fits import Fits
from simkit.support.models import Model


class Series(Model):
    method: str
    """A label, in which ``{}`` stands for the group."""
    column: str
    like: str | None = None
    """The method of the papers whose colour it takes."""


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
        series = numbers.groupby("series", sort=False)
        width = 0.8 / len(series)
        for place, ((name, rows), spare) in enumerate(zip(series, cycle([BLUE, ORANGE]))):
            colour = FIXED[like][0] if (like := self.series[name].like) else spare
            boxes = rows.groupby("group")["value"].agg(list)
            drawn = axes.boxplot(
                boxes.tolist(),
                positions=[self.groups.index(g) - 0.4 + (place + 0.5) * width for g in boxes.index],
                widths=0.75 * width,
                whis=(5, 95),
                showfliers=False,
                manage_ticks=False,
            )
            for line in chain(*drawn.values()):
                line.set_color(colour)
            drawn["boxes"][0].set_label(name)
        axes.legend(loc="upper left")
        axes.set_xticks(range(len(self.groups)), self.groups)
        axes.set(xlabel=self.x, ylabel=self.y)
        if self.log:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"1e{np.log10(y):.0f}"))
            axes.yaxis.set_minor_formatter(NullFormatter())
        else:
            axes.set_ylim(bottom=0)
        axes.grid(axis="y")
