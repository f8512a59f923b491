"""A metric along a parameter: power curves above all."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.contract import MOST_PANELS, Plan
from simkit.figures.metric_panel import SHARES, MetricPanel
from simkit.figures.source import Source, Sources
from simkit.figures.style import Styles


class Curve(MetricPanel):
    """A line for each method, with error bars; dashed and open if its type I error is inflated."""

    name = "curve"
    x: str = "beta"
    """The parameter along the axis."""

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        if panel := cls.of_power(source):
            yield Plan(id="power", title="Power", rows=[[panel]])

    @classmethod
    def of_power(cls, source: Source) -> "Curve | None":
        """The power curves of a run, if it sweeps a number: the effect, by preference."""
        settings = source.settings_with("power")
        rows = [source.parameters[name] for name in settings]
        values = {key: {repr(row.get(key)) for row in rows} for key in source.run.manifest.varied}
        varied = [key for key in values if len(values[key]) > 1]
        swept = [key for key in varied if all(type(row.get(key)) in (int, float) for row in rows)]
        if not swept or source.settings_with("auprc"):
            return None
        x = "beta" if "beta" in swept else max(swept, key=lambda key: len(values[key]))
        per = tuple(key for key in varied if key != x)
        panel = cls(x=x, per=per, where={"setting": settings})
        return (
            panel if len(panel.expanded({"": source})) <= min(MOST_PANELS, len(rows) / 2) else None
        )

    def numbers(self, sources: Sources) -> pd.DataFrame:
        numbers = super().numbers(sources)
        parameters = sources[self.scenario].parameters
        numbers.insert(1, self.x, [parameters[name][self.x] for name in numbers["setting"]])
        return numbers

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        steps = np.unique(numbers[self.x])
        methods = numbers.groupby("method", sort=False)
        # Methods stand a little apart, so that equal values and their bars all show.
        gap = np.diff(steps).min() if len(steps) > 1 else 0
        apart = min(0.3 * gap / len(methods), 0.012 * np.ptp(steps))
        shifts = apart * (np.arange(len(methods)) - (len(methods) - 1) / 2)
        for shift, (label, points) in zip(shifts, methods, strict=True):
            points = points.sort_values(self.x)
            x, look = points[self.x].to_numpy() + shift, styles[label]
            if points["inflated"].any():
                look = look | {"linestyle": "--", "markerfacecolor": "white"}
            axes.vlines(x, *self.bars(points), look["color"], linewidth=0.6, alpha=0.55)
            axes.plot(x, points["value"].to_numpy(), **look)
        axes.set(xlabel="Causal effect β" if self.x == "beta" else self.x, ylabel=self.label)
        if len(steps) <= 5:
            axes.set_xticks(steps)
        if self.metric in SHARES:
            axes.set_ylim(-0.03, 1.03)
        axes.grid(axis="y")
