"""Panels that are tables. Their CSV holds the numbers unrounded."""

from abc import abstractmethod

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simkit.figures.pair_panel import PairPanel
from simkit.figures.style import PAGE_WIDTH, Look, Styles, short
from simkit.support.arrays import Integers

ROW = 0.135
"""Inches."""
LETTER = 0.058
"""The mean width in inches of a letter of the tables' 7 points."""
MOST_ROWS = 200


class TablePanel(PairPanel):
    legend = False

    @abstractmethod
    def cells(self, numbers: pd.DataFrame) -> pd.DataFrame:
        """The table as text. A heading may have two lines."""

    def width(self, numbers: pd.DataFrame) -> float:
        """A table of many columns takes a page on its side, and keeps a size that can be read."""
        return (
            max(PAGE_WIDTH, LETTER * self._laid_out(numbers)[1][-1]) if len(numbers) else PAGE_WIDTH
        )

    def height(self, numbers: pd.DataFrame) -> float:
        return 0.3 + ROW * (3 + min(len(numbers), MOST_ROWS))

    def _laid_out(self, numbers: pd.DataFrame) -> tuple[pd.DataFrame, Integers]:
        """The cells that are shown, and the edges of their columns, in letters."""
        cells = self.cells(numbers.head(MOST_ROWS)).map(lambda text: short(text, 30))
        # Headings are bold, and so wider.
        widths = [
            2 + max(*map(len, cells[name]), *(len(line) * 7 // 6 for line in name.splitlines()))
            for name in cells
        ]
        return cells, np.cumsum([0, *widths])

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        cells, lefts = self._laid_out(numbers)
        if len(numbers) > MOST_ROWS:
            axes.set_title(f"The first {MOST_ROWS} of {len(numbers):,} rows; the CSV has all")
        look: Look = {"size": 7, "va": "center", "in_layout": False}
        for left, (name, texts) in zip(lefts, cells.items(), strict=False):
            axes.text(left, -1.5, str(name), weight="bold", **look)
            for row, text in enumerate(texts):
                axes.text(left, row, text, **look)
        for row in range(1, len(cells), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="0.95", linewidth=0)
        axes.hlines([-2.5, -0.5, len(cells) - 0.5], -1, lefts[-1], "0.2", linewidth=0.5)
        axes.set(xlim=(-1, lefts[-1]), ylim=(len(cells) - 0.4, -2.6))
        axes.set_axis_off()


def cell(template: str, *values: float) -> str:
    """The values in a template, without its bracket if that one is missing."""
    known = [value for value in values if not pd.isna(value)]
    if pd.isna(values[0]):
        return "–"
    return (template if len(known) == len(values) else template.partition(" (")[0]).format(*known)
