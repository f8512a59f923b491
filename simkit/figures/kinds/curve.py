"""A metric along a parameter: power curves above all."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.contract import MOST_PANELS, Plan
from simkit.figures.metric_panel import SHARES, MetricPanel
from simkit.figures.source import Source, Sources
from simkit.figures.style import Styles

FIGURES = {"power": "power", "type1_error": "type1-error", "bias": "bias"}
AXES = {
    "beta": "Causal effect β",
    "n_exposure": "People in the exposure's GWAS",
    "n_outcome": "People in the outcome's GWAS",
    "n_overlap": "People in both studies",
}


class Curve(MetricPanel):
    """A line for each method, with error bars; dashed and open if its type I error is inflated."""

    name = "curve"
    x: str = "beta"
    """The parameter along the axis."""

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        for metric, name in FIGURES.items():
            if panel := cls.of(source, metric):
                yield Plan(id=name, title=panel.label, rows=[[panel]])

    @classmethod
    def of(cls, source: Source, metric: str) -> "Curve | None":
        """A run's curves, if it sweeps a number.

        Power goes along the effect by preference. Other metrics go along what disturbs the
        methods, if it has three values or more.
        """
        settings = source.settings_with(metric)
        rows = [source.parameters[name] for name in settings]
        values = {key: {repr(row.get(key)) for row in rows} for key in source.run.manifest.varied}
        varied = [key for key in values if len(values[key]) > 1]
        swept = [key for key in varied if all(type(row.get(key)) in (int, float) for row in rows)]
        if metric != "power":
            swept = [key for key in swept if key != "beta" and len(values[key]) > 2]
        if not swept or source.settings_with("auprc"):
            return None
        x = "beta" if "beta" in swept else max(swept, key=lambda key: len(values[key]))
        per = tuple(key for key in varied if key != x)
        panel = cls(metric=metric, x=x, per=per, where={"setting": settings})
        return (
            panel if len(panel.expanded({"": source})) <= min(MOST_PANELS, len(rows) / 2) else None
        )

    def numbers(self, sources: Sources) -> pd.DataFrame:
        numbers = super().numbers(sources)
        parameters = sources[self.scenario].parameters
        numbers.insert(1, self.x, [parameters[name][self.x] for name in numbers["setting"]])
        ideals = {"type1_error": sources[self.scenario].run.manifest.alpha, "bias": 0}
        return numbers.assign(ideal=ideals[self.metric]) if self.metric in ideals else numbers

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        steps = np.unique(numbers[self.x])
        log = _geometric(steps)
        places = np.log(steps) if log else steps
        methods = numbers.groupby("method", sort=False)
        # Methods stand a little apart, so that equal values and their bars all show.
        gap = np.diff(places).min() if len(steps) > 1 else 0
        apart = min(0.3 * gap / len(methods), 0.012 * np.ptp(places))
        shifts = apart * (np.arange(len(methods)) - (len(methods) - 1) / 2)
        for shift, (label, points) in zip(shifts, methods, strict=True):
            points = points.sort_values(self.x)
            x, look = points[self.x].to_numpy(), styles[label]
            x = x * np.exp(shift) if log else x + shift
            if points["inflated"].any():
                look = look | {"linestyle": "--", "markerfacecolor": "white"}
            axes.vlines(x, *self.bars(points), look["color"], linewidth=0.6, alpha=0.55)
            axes.plot(x, points["value"].to_numpy(), **look)
        if "ideal" in numbers:
            axes.axhline(numbers["ideal"].iloc[0], color="0.35", linewidth=0.8, linestyle=":")
        axes.set(xlabel=AXES.get(self.x, self.x), ylabel=self.label)
        if log:
            axes.set_xscale("log")
            axes.minorticks_off()
        if log or len(steps) <= 5:
            axes.set_xticks(steps[:: math.ceil(len(steps) / 5)])
        if log or steps[-1] >= 1000:
            axes.xaxis.set_major_formatter("{x:,.10g}")
        if steps[-1] >= 10_000 and axes.get_position().width < 0.5:
            axes.tick_params(axis="x", labelrotation=30)
        if self.metric in SHARES:
            axes.set_ylim(-0.03, 1.03)
        axes.grid(axis="y")


def _geometric(steps: np.ndarray) -> bool:
    """Whether a sweep spans a wide range, more evenly on a log axis than on a linear one."""
    if len(steps) < 3 or steps[0] <= 0 or steps[-1] < 8 * steps[0]:
        return False
    gaps, ratios = np.diff(steps), np.diff(np.log(steps))
    return bool(ratios.max() / ratios.min() < gaps.max() / gaps.min())
