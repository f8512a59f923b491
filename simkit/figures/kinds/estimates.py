"""The spread of each method's estimates about the truth."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simkit.figures.contract import Panel, Plan, for_each_setting
from simkit.figures.source import Source, Sources
from simkit.figures.style import GUIDE, Styles, list_down, spans

QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}


class Estimates(Panel):
    """A box plot for each method: of its estimates, or of its errors if the truth varies."""

    name = "estimates"
    key = (
        "An estimate's marker is the median, its box the middle half and its line the middle 90%, "
        "with an arrowhead if it runs off the plot; the dashed line is the truth."
    )
    legend = False

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        words = {"id": "estimates", "title": "Estimates of the causal effect"}
        if source.run.manifest.simulated:
            yield from for_each_setting(cls(), source.settings_with("bias"), **words)

    def numbers(self, sources: Sources) -> pd.DataFrame:
        rows = []
        for fits in self.fits(sources):
            known = fits.where(fits["ok"] & np.isfinite(fits.estimate - fits.truth))
            if fits.method.estimand == "effect" and known:
                fixed = np.ptp(fits.truth[np.isfinite(fits.truth)]) == 0
                values = known.estimate if fixed else known.estimate - known.truth
                box = np.quantile(values, list(QUANTILES.values()))
                what = ("Estimate", known.truth[0]) if fixed else ("Estimate − truth", 0.0)
                rows.append((self.shown(fits.method.label), len(known), *what, *box))
        return pd.DataFrame(rows, columns=["method", "n", "of", "truth", *QUANTILES])

    def height(self, numbers: pd.DataFrame) -> float:
        return 0.9 + 0.14 * len(numbers)

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        axes.set(xlabel=numbers["of"].iloc[0], xlim=_limits(numbers))
        places = np.arange(len(numbers))
        colours = [styles[label]["color"] for label in numbers["method"]]
        axes.axvline(numbers["truth"].iloc[0], **GUIDE)
        spans(axes, numbers["q05"], numbers["q95"], colours)
        axes.hlines(places, numbers["q25"], numbers["q75"], colours, linewidth=6, alpha=0.4)
        for place, box in enumerate(numbers.itertuples()):
            axes.plot(box.median, place, **styles[box.method])
        list_down(axes, numbers["method"])
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def _limits(numbers: pd.DataFrame) -> tuple[float, float]:
    """A range that a few heavy-tailed methods cannot stretch until the others are specks."""
    truth = numbers["truth"].iloc[0]
    reach = (numbers[["q05", "q95"]] - truth).abs().max(axis=1)
    furthest = 3 * reach.quantile(0.6) or 1.0
    left = max(min(numbers["q05"].min(), truth), truth - furthest)
    right = min(max(numbers["q95"].max(), truth), truth + furthest)
    left, right = min(left, numbers["median"].min()), max(right, numbers["median"].max())
    margin = 0.05 * (right - left) or 0.1
    return left - margin, right + margin
