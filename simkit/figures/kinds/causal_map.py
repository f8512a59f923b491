"""Which traits a method finds to act on which."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from simkit.figures.contract import MOST_PANELS, Plan
from simkit.figures.pair_panel import PAIR, PairPanel, of_first_setting, rows_of
from simkit.figures.source import Source, Sources
from simkit.figures.style import BLUE, PAGE_WIDTH, RED, SQUARE, Look, Styles, short
from simkit.scoring import discoveries
from simkit.scoring.fits import Fits

MARKS = {
    "positive": ("^", RED),
    "negative": ("v", BLUE),
    "partly causal": ("s", BLUE),
    "not tested": ("x", "0.45"),
}
ALIKE, TRUE = "0.8", "#FBE9A7"
MOST_LABELS = 60


class CausalMap(PairPanel):
    """A cell for each pair of traits, and a panel for each method."""

    name = "causal-map"

    only: str | None = None
    """The one label to show."""
    inches: float = 6.0

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        summary = source.run.summary
        labels = list(summary["method"][summary["metric"] == "discoveries"].unique())
        more = f"The first {MOST_PANELS} methods are shown." * (len(labels) > MOST_PANELS)
        if labels:
            yield Plan(
                id="causal-map",
                title="Causal relationships between the traits",
                caption=f"{of_first_setting(source)} {more}",
                columns=2,
                rows=[[cls(only=label, inches=3.8) for label in labels[:MOST_PANELS]]],
            )

    def fits(self, sources: Sources) -> list[Fits]:
        found = (discoveries.among_traits(fits) for fits in super().fits(sources))
        return [fits for fits in found if fits and self.only in (None, fits.method.label)]

    def expanded(self, sources: Sources) -> list[Self]:
        panels = []
        for pairs in self.fits(sources):
            label, found = pairs.method.label, discoveries.called(pairs)
            title = f"{short(self.shown(label))}: {found.sum()} of {len(pairs):,} pairs"
            if np.isfinite(pairs.truth).any():
                title += f", {np.sum(found & (pairs.truth == 0))} false"
            panels.append(self.model_copy(update={"only": label, "title": title}))
        if len(panels) > 1:
            panels = [panel.model_copy(update={"inches": 3.2}) for panel in panels]
        return panels or [self]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        for pairs in self.fits(sources):
            sign = np.where(pairs.estimate > 0, "positive", "negative")
            found = "partly causal" if pairs.method.estimand == "gcp" else sign
            mark = np.where(discoveries.called(pairs), found, "")
            columns = ["method", *PAIR, "estimate", "pvalue", "n_instruments", "ldsc_r_g", "truth"]
            return (
                rows_of(pairs)
                .reindex(columns=columns)
                .assign(level=discoveries.level(pairs), alike=discoveries.alike(pairs))
                .assign(mark=np.where(discoveries.tested(pairs), mark, "not tested"))
            )
        return pd.DataFrame()

    def width(self, numbers: pd.DataFrame) -> float:
        return PAGE_WIDTH

    def height(self, numbers: pd.DataFrame) -> float:
        return min(self.inches, 1.9 + 0.22 * numbers["outcome"].nunique()) if len(numbers) else 2.3

    def reading(self, numbers: pd.DataFrame) -> list[str]:
        return [
            "A pair is marked if it is significant after Bonferroni's correction for all the pairs "
            f"shown; for LCV, if its GCP is also above {discoveries.MIN_GCP}. A crossed pair has "
            f"under {discoveries.MIN_INSTRUMENTS} instruments or no answer. A light grey one has a "
            f"genetic correlation of {discoveries.MAX_GENETIC_CORRELATION} or more in size, and is "
            "not counted."
        ]

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        (x, exposures), (y, outcomes) = (pd.factorize(numbers[role], sort=True) for role in PAIR)
        points = min(14, 50 * self.inches / max(len(exposures), len(outcomes)))
        corners = np.column_stack([x, y])[:, None] + SQUARE
        shades = np.select([numbers["alike"], numbers["truth"].abs() > 0], [ALIKE, TRUE], "white")
        axes.add_collection(
            PolyCollection(list(corners), facecolors=shades, edgecolors="0.88", linewidths=0.3)
        )
        for mark, (marker, colour) in MARKS.items():
            here = (numbers["mark"] == mark).to_numpy()
            axes.plot(x[here], y[here], marker, color=colour, markersize=0.5 * points)
        size = np.clip(0.8 * points, 4, 7)
        for axis, names, turn in (axes.xaxis, exposures, 90), (axes.yaxis, outcomes, 0):
            places = range(0, len(names), 1 + (len(names) - 1) // MOST_LABELS)
            axis.set_ticks(
                places, [short(names[at], 24) for at in places], size=size, rotation=turn
            )
        axes.set(xlabel="Exposure", ylabel="Outcome", facecolor="0.55")
        axes.set(xlim=(-0.5, len(exposures) - 0.5), ylim=(len(outcomes) - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    def entries(self, numbers: pd.DataFrame, styles: Styles) -> dict[str, Look]:
        keys = {mark: look for mark, look in MARKS.items() if (numbers["mark"] == mark).any()}
        if numbers["alike"].any():
            keys[f"|genetic correlation| ≥ {discoveries.MAX_GENETIC_CORRELATION}"] = "s", ALIKE
        if (numbers["truth"].abs() > 0).any():
            keys["a true effect"] = "s", TRUE
        return {key: {"marker": m, "color": c, "ls": "", "ms": 5} for key, (m, c) in keys.items()}
