"""A metric of every method in every setting, for runs too large for a panel each."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.contract import MOST_PANELS, Plan
from simkit.figures.metric_panel import NAMES, SHARES, MetricPanel
from simkit.figures.source import Source
from simkit.figures.style import Styles, short

MOST_NUMBERS = 600
MOST_LABELS = 120


class HeatMap(MetricPanel):
    """A cell for each setting and method, with its value if there is room."""

    name = "map"
    legend = False
    wide = True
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

    def reading(self, numbers: pd.DataFrame) -> list[str]:
        return [self.key]

    def height(self, numbers: pd.DataFrame) -> float:
        longest = max((len(short(label)) for label in numbers["method"]), default=0)
        return 1.2 + 0.06 * longest + 0.14 * min(numbers["setting"].nunique(), MOST_LABELS)

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        import seaborn  # It takes half a second, which small runs need not wait.

        grid = numbers.pivot_table("value", "setting", "method", sort=False)
        reach = grid.abs().stack().quantile(0.95) or 1
        shares = self.metric in SHARES
        seaborn.heatmap(
            grid,
            ax=axes,
            cmap="rocket_r" if shares else "vlag",
            vmin=0 if shares else -reach,
            vmax=1 if shares else reach,
            annot=grid.size <= MOST_NUMBERS and grid.shape[1] <= 18,
            fmt=".2f",
            annot_kws={"size": 5.5, "in_layout": False},
            xticklabels=False,
            yticklabels=False,
            cbar_kws={"label": self.label, "shrink": min(1, 20 / len(grid))},
        )
        rows = range(0, len(grid), 1 + (len(grid) - 1) // MOST_LABELS)
        axes.set_yticks([row + 0.5 for row in rows], [short(grid.index[row]) for row in rows])
        columns = [column + 0.5 for column in range(grid.shape[1])]
        axes.set_xticks(columns, [short(label) for label in grid.columns], rotation=90)
        axes.set(xlabel="", ylabel="", facecolor="0.8")
        axes.tick_params(length=0)
