"""From a plan and stored results to a PNG, a PDF and the plotted numbers."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from simkit.figures.captions import provenance, samples
from simkit.figures.contract import Panel, Plan
from simkit.figures.source import Sources
from simkit.figures.style import STYLE_SHEET, Styles, short
from simkit.support.files import whole_file
from simkit.support.spreadsheet import write_csv

PAGE_WIDTH = 7.2
LETTERS_PER_INCH = 16
LINE = 0.15
"""Inches, of a line of text."""
Row = list[tuple[Panel, pd.DataFrame]]


@dataclass(frozen=True)
class Drawn:
    """A finished figure, as a page shows it."""

    id: str
    title: str
    caption: str
    png: Path
    inches: float


def styles_for(plans: Iterable[Plan], sources: Sources) -> Styles:
    """One look for each method of the sources, and for each name that a panel gives to one."""
    panels = [panel for plan in plans for row in plan.rows for panel in row]
    renamed = {label for panel in panels for label in panel.methods or {}}
    methods = [method for source in sources.values() for method in source.run.manifest.methods]
    return Styles(
        [method for method in methods if method.label not in renamed],
        [name for panel in panels for name in (panel.methods or {}).values()],
    )


def draw(plan: Plan, sources: Sources, styles: Styles, folder: Path) -> Drawn:
    """Write ``ID.png``, ``ID.pdf`` and ``ID.csv`` into a folder."""
    rows = rows_of(plan, sources)
    panels = [panel for row in rows for panel, _ in row]
    with matplotlib.style.context(["default", STYLE_SHEET]):
        figure = compose(rows, f"{plan.title}\n{provenance(panels, sources)}", styles)
        for suffix, metadata in {"png": {}, "pdf": {"CreationDate": None}}.items():
            with whole_file(folder / f"{plan.id}.{suffix}") as draft:
                figure.savefig(draft, metadata=metadata)
    tables = [
        numbers.assign(panel=place, title=panel.title)[["panel", "title", *numbers.columns]]
        for place, (panel, numbers) in enumerate((each for row in rows for each in row), 1)
    ]
    plotted = pd.concat([table for table in tables if len(table)] or tables[:1])
    write_csv(plotted, folder / f"{plan.id}.csv")
    keys = dict.fromkeys(key for row in rows for each, table in row for key in each.reading(table))
    caption = " ".join(filter(None, [plan.caption.strip(), *keys, samples(panels, sources)]))
    return Drawn(plan.id, plan.title, caption, folder / f"{plan.id}.png", figure.get_figwidth())


def rows_of(plan: Plan, sources: Sources) -> list[Row]:
    """The plan's panels with their numbers, in rows that fit the page."""
    rows = []
    for row in plan.rows:
        panels = [each for panel in row for each in panel.expanded(sources)]
        filled = [(panel, panel.numbers(sources)) for panel in panels]
        rows += [filled[i : i + plan.columns] for i in range(0, len(filled), plan.columns)]
    return rows


def compose(rows: list[Row], heading: str, styles: Styles) -> Figure:
    """Lay out and draw the panels, under a heading and over one legend."""
    wide = any(len(row) > 1 or row[0][0].wide for row in rows)
    width = PAGE_WIDTH if wide else 0.7 * PAGE_WIDTH
    heading = _wrapped(heading, width)
    listed = [numbers for row in rows for panel, numbers in row if panel.legend and len(numbers)]
    labels = list(dict.fromkeys(label for numbers in listed for label in numbers["method"]))
    widest = max((len(short(label)) for label in labels), default=0)
    across = max(1, int(width * LETTERS_PER_INCH / (widest + 6)))
    heights = [max(panel.height(numbers) for panel, numbers in row) for row in rows]
    down = math.ceil(len(labels) / across)
    lines = heading.count("\n") + 1 + down
    figure = Figure(figsize=(width, sum(heights) + LINE * (lines + 1)), layout="constrained")
    FigureCanvasAgg(figure)
    figure.suptitle(heading, x=0.01, ha="left")
    grid = figure.add_gridspec(len(rows), 1, height_ratios=heights)
    for place, row in enumerate(rows):
        # The last row of a wrapped series keeps the width of the panels above it.
        above = rows[place - 1] if place else row
        series = type(above[0][0]) is type(row[-1][0]) and not row[0][0].letter
        columns = max(len(row), len(above) * series)
        _fill_row(figure.add_subfigure(grid[place]), row, columns, styles, width)
    if labels:
        handles = [Line2D([], [], **styles[label]) for label in labels]
        texts = [short(label) for label in labels]
        figure.legend(
            handles, texts, loc="outside lower center", ncols=math.ceil(len(labels) / down)
        )
    # The layout is worked out once, for both formats.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    return figure


def _fill_row(part: SubFigure, row: Row, columns: int, styles: Styles, width: float) -> None:
    cells = part.add_gridspec(1, columns)
    plots = [part.add_subplot(cells[column]) for column in range(len(row))]
    alike = defaultdict(list)
    for axes, (panel, numbers) in zip(plots, row, strict=True):
        _fill(axes, panel, numbers, styles, 0.8 * width / columns)
        if len(numbers):
            alike[type(panel)].append((axes, numbers))
    for kind, drawn in alike.items():
        kind.align(drawn)
    _drop_repeated_labels(plots)


def _fill(axes: Axes, panel: Panel, numbers: pd.DataFrame, styles: Styles, width: float) -> None:
    lines = (short(line, 100) for line in (panel.title or "").splitlines())
    title = f"({panel.letter}) " * bool(panel.letter) + "\n".join(lines)
    axes.set_title(_wrapped(title, width))
    if numbers.empty:
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "no results", ha="center", color="0.4", transform=axes.transAxes)
    else:
        panel.draw(axes, numbers, styles)


def _drop_repeated_labels(row: list[Axes]) -> None:
    """Side by side, panels need their y label, or their list of methods, only once."""
    labels = [axes.get_ylabel() for axes in row]
    lists = [
        axes.yaxis_inverted() and [text.get_text() for text in axes.get_yticklabels()]
        for axes in row
    ]
    for place, axes in enumerate(row[1:], 1):
        if labels[place] == labels[place - 1]:
            axes.set_ylabel("")
        if lists[place] and lists[place] == lists[place - 1]:
            axes.set_yticks([])


def _wrapped(text: str, inches: float) -> str:
    letters = int(inches * LETTERS_PER_INCH)
    return "\n".join(textwrap.fill(line, letters) for line in text.splitlines())
