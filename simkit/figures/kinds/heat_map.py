"""A metric of every method in every setting, for runs too large for a panel each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from simkit.figures.contract import MOST_PANELS, Plan
from simkit.figures.metric_panel import NAMES, SHARES, MetricPanel
from simkit.figures.source import Source, Sources
from simkit.figures.style import PAGE_WIDTH, SQUARE, Styles, short
from simkit.scoring.evidence import calibration
from simkit.scoring.fits import Fits

MOST_NUMBERS = 600
MOST_LABELS = 120
NUMBER: dict[str, Any] = {"size": 6.5, "ha": "center", "va": "center", "in_layout": False}
HATCHED = "Hatched cells: the method is inflated in the matching null, so its power means little."


class HeatMap(MetricPanel):
    """A cell for each setting and method, with its value if there is room."""

    name = "map"
    legend = False
    key = "Grey cells have no value. The tables give the Monte Carlo SEs."

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        for metric, title in NAMES.items():
            if len(source.run.manifest.settings) > MOST_PANELS and source.settings_with(metric):
                yield Plan(
                    id=f"map-{metric}",
                    title=f"{title} in every setting",
                    rows=[[cls(metric=metric)]],
                )

    def numbers(self, sources: Sources) -> pd.DataFrame:
        """Methods without a value keep their cells, and inflation is judged cell by cell."""
        scores = super().numbers(sources).drop(columns="inflated")
        settings = set(scores["setting"])
        cells = pd.DataFrame(
            [
                (fits.setting, self.shown(fits.method.label), self._is_inflated(fits))
                for fits in self.fits(sources)
                if fits.setting in settings
            ],
            columns=["setting", "method", "inflated"],
        ).astype({"setting": object, "method": object, "inflated": bool})
        return cells.merge(scores, how="left")[[*scores, "inflated"]]

    def _is_inflated(self, fits: Fits) -> bool:
        null = {"type1_error": fits, "power": fits.null}.get(self.metric)
        return null is not None and calibration(null) == "inflated"

    def reading(self, numbers: pd.DataFrame) -> list[str]:
        hatched = self.metric == "power" and numbers["inflated"].any()
        return [self.key, HATCHED] if hatched else [self.key]

    def width(self, numbers: pd.DataFrame) -> float:
        return PAGE_WIDTH

    def height(self, numbers: pd.DataFrame) -> float:
        grid = _grid(numbers, "value")
        longest = max(map(len, _labels(grid.columns)[0]), default=0)
        return 1.2 + 0.06 * longest + 0.16 * min(len(grid), MOST_LABELS)

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        import seaborn  # It takes half a second, which small runs need not wait.

        grid = _grid(numbers, "value")
        void = _grid(numbers, "inflated").eq(True) & grid.notna() & (self.metric == "power")
        reach = grid.abs().stack().quantile(0.95) or 1
        shares = self.metric in SHARES
        # A square root tells 0.05 from 0.15, and still has room for 1.
        power = 0.5 if self.metric == "type1_error" else 1
        numbered = grid.size <= MOST_NUMBERS and grid.shape[1] <= 18
        seaborn.heatmap(
            grid,
            ax=axes,
            mask=void,
            cmap="rocket_r" if shares else "vlag",
            norm=PowerNorm(power, 0, 1) if shares else Normalize(-reach, reach),
            annot=numbered,
            fmt="z.2f",
            annot_kws=NUMBER,
            xticklabels=False,
            yticklabels=False,
            cbar_kws={"label": self.label, "shrink": min(1, 20 / len(grid))},
        )
        centres = np.argwhere(void)[:, ::-1] + 0.5
        # All the hatched cells are one shape, since each shape renders the pattern anew.
        cells = Path.make_compound_path_from_polys(centres[:, None] + SQUARE)
        axes.add_artist(
            PathPatch(cells, fc="white", ec="0.85", lw=0, hatch="////", in_layout=False)
        )
        for x, y in centres if numbered else ():
            axes.text(x, y, f"({grid.iat[int(y), int(x)]:.2f})", **NUMBER)
        (down, ylabel), (across, xlabel) = _labels(grid.index), _labels(grid.columns)
        rows = range(0, len(grid), 1 + (len(grid) - 1) // MOST_LABELS)
        axes.set_yticks([row + 0.5 for row in rows], [down[row] for row in rows])
        axes.set_xticks(np.arange(len(across)) + 0.5, across, rotation=90)
        axes.set(xlabel=xlabel, ylabel=ylabel, facecolor="0.8")
        axes.tick_params(length=0)


def _grid(numbers: pd.DataFrame, column: str) -> pd.DataFrame:
    """Settings by methods, turned so that the longer list runs down the page."""
    grid = numbers.pivot(index="setting", columns="method", values=column)
    grid = grid.reindex(index=numbers["setting"].unique(), columns=numbers["method"].unique())
    return grid if len(grid) >= grid.shape[1] else grid.T


def _labels(names: pd.Index) -> tuple[list[str], str]:
    """The ticks' labels, and for the axis an ending such as ``beta=0`` that all of them share."""
    parts = [name.rpartition(", ") for name in names]
    if len({end for *_, end in parts}) == 1 and all(start for start, *_ in parts):
        return [short(start) for start, *_ in parts], short(parts[0][2])
    return [short(name) for name in names], ""
