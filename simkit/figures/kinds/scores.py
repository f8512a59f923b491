"""A metric of each method in one setting."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.contract import Plan, for_each_setting
from simkit.figures.kinds.curve import Curve
from simkit.figures.metric_panel import SHARES, MetricPanel
from simkit.figures.source import Source
from simkit.figures.style import Styles, list_down


class Scores(MetricPanel):
    """A point with an error bar for each method."""

    name = "scores"
    legend = False

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        if settings := source.settings_with("auprc"):
            words = {"id": "auprc", "title": "Signed AUPRC"}
            yield from for_each_setting(cls(metric="auprc"), settings, **words)
        elif not Curve.of(source, "power"):
            words = {"id": "power", "title": "Power"}
            yield from for_each_setting(cls(), source.settings_with("power"), **words)

    def height(self, numbers: pd.DataFrame) -> float:
        return 0.9 + 0.14 * len(numbers)

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        colours = [styles[label]["color"] for label in numbers["method"]]
        axes.hlines(range(len(numbers)), *self.bars(numbers), colours)
        for place, row in enumerate(numbers.itertuples()):
            face = "white" if row.inflated else colours[place]
            axes.plot(row.value, place, markerfacecolor=face, ms=4.5, **styles[row.method])
        list_down(axes, numbers["method"])
        axes.set_xlabel(self.label)
        if self.metric in SHARES:
            axes.set_xlim(-0.04, 1.04)
            axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
