"""Every method's estimate and interval, for some pairs of traits."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simkit.figures.contract import MOST_PANELS, Plan
from simkit.figures.pair_panel import PAIR, PairPanel, of_first_setting
from simkit.figures.source import Source, Sources
from simkit.figures.style import GUIDE, Look, Styles, list_down, short, spans
from simkit.scoring.fits import Fits

NOTE: Look = {"va": "center", "color": "0.3", "size": 6}
BLANK = {"facecolor": "white", "linewidth": 0, "pad": 0.5}


class Forest(PairPanel):
    """A panel for each pair, with a line for each method."""

    name = "forest"
    legend = False
    key = (
        "Lines are 95% intervals, with an arrowhead if they run off the plot; an estimate that is "
        "off it is written in brackets. The dashed line is the truth, where that is known."
    )

    control: int | None = None
    """Shows each exposure with this negative control, counted from 1."""
    pair: tuple[str, str] | None = None

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        if source.run.many_traits and len(rows := cls().rows({"": source})):
            strongest = rows.groupby(PAIR)["pvalue"].median().sort_values(kind="stable")
            pairs = sorted(strongest.index[:MOST_PANELS])
            which = f"The {len(pairs)} of {len(strongest):,} pairs with the least median p-value."
            yield Plan(
                id="forest",
                title="Estimates of the causal effects, in SDs",
                caption=f"{which * (len(pairs) < len(strongest))} {of_first_setting(source)}",
                rows=[[cls(pair=pair) for pair in pairs]],
            )

    def fits(self, sources: Sources) -> list[Fits]:
        return [fits for fits in super().fits(sources) if fits.method.estimand == "effect"]

    def expanded(self, sources: Sources) -> list[Self]:
        pairs = [self.pair] if self.pair else []
        if self.control:
            rows = self.rows(sources, "negative_control")
            rows = rows[rows["negative_control"] == 1]
            listed = self.parameters(sources).get("negative_controls")
            controls = listed or sorted(set(rows["outcome"]))
            for outcome in controls[self.control - 1 : self.control]:
                pairs = [(exposure, outcome) for exposure in sorted(set(rows["exposure"]))]
        titles = {(x, y): f"{short(x, 24)}\n→ {short(y, 22)}" for x, y in pairs}
        panels = [self.model_copy(update={"pair": p, "title": t}) for p, t in titles.items()]
        return panels or [self]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        rows = self.rows(sources)
        x, y = self.pair or (None, None)
        return rows[(rows["exposure"] == x) & (rows["outcome"] == y)]

    def height(self, numbers: pd.DataFrame) -> float:
        return 1.0 + 0.13 * len(numbers)

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        left, right = _limits(numbers)
        axes.set(xlabel="Estimate", xlim=(left, right))
        axes.axvline(0, color="0.7", linewidth=0.6, zorder=1)
        if np.isfinite(truth := numbers["truth"].iloc[0]):
            axes.axvline(truth, **GUIDE)
        colours = [styles[label]["color"] for label in numbers["method"]]
        spans(axes, numbers["ci_lower"], numbers["ci_upper"], colours)
        for place, fit in enumerate(numbers.itertuples()):
            if left <= fit.estimate <= right:
                axes.plot(fit.estimate, place, **styles[fit.method])
            elif np.isnan(fit.estimate):
                axes.text((left + right) / 2, place, "no answer", ha="center", **NOTE)
            else:
                edge, side = (left, "left") if fit.estimate < left else (right, "right")
                inside = edge + 0.08 * (left + right - 2 * edge)
                axes.text(inside, place, f"({fit.estimate:.3g})", ha=side, bbox=BLANK, **NOTE)
        list_down(axes, numbers["method"])
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))


def _limits(numbers: pd.DataFrame) -> tuple[float, float]:
    """A range that holds 0 and the truth, and that one wild method cannot stretch."""
    ends = numbers[["ci_lower", "ci_upper"]].apply(lambda end: end.fillna(numbers["estimate"]))
    middle = numbers["estimate"].median()
    reach = 3 * (ends - middle).abs().max(axis=1).clip(upper=1e6).quantile(0.6)
    held = ends.stack().clip(middle - reach, middle + reach)
    shown = pd.concat([held, numbers["truth"], pd.Series([0.0])])
    margin = 0.05 * (shown.max() - shown.min()) or 0.1
    return shown.min() - margin, shown.max() + margin
