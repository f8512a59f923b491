"""From a plan and stored results to a PNG, a PDF and the plotted numbers."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from simkit.figures.captions import provenance, samples
from simkit.figures.contract import Panel, Plan
from simkit.figures.source import Sources
from simkit.figures.style import PAGE_WIDTH, STYLE_SHEET, Look, Styles, short
from simkit.support.files import whole_file
from simkit.support.spreadsheet import write_csv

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
    panels = [panel for panel, _ in chain(*rows)]
    with matplotlib.style.context(["default", STYLE_SHEET]):
        figure = compose(rows, plan.title, provenance(panels, sources), styles)
        _save(figure, folder, plan)
    tables = [
        numbers.assign(panel=place, title=panel.title)[["panel", "title", *numbers.columns]]
        for place, (panel, numbers) in enumerate(chain(*rows), 1)
    ]
    plotted = pd.concat([table for table in tables if len(table)] or tables[:1])
    write_csv(plotted, folder / f"{plan.id}.csv")
    keys = dict.fromkeys(key for panel, numbers in chain(*rows) for key in panel.reading(numbers))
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


def compose(rows: list[Row], title: str, note: str, styles: Styles) -> Figure:
    """Lay out and draw the panels, under a title and a note, and over one legend."""
    width = max(PAGE_WIDTH if len(row) > 1 else row[0][0].width(row[0][1]) for row in rows)
    entries: dict[str, Look] = {}
    for panel, numbers in chain(*rows):
        entries |= panel.entries(numbers, styles) if len(numbers) else {}
    widest = max((len(short(label)) for label in entries), default=0)
    down = math.ceil(len(entries) / max(1, int(width * LETTERS_PER_INCH / (widest + 6))))
    title, note = _wrapped(title, width), _wrapped(note, width)
    over_note, over_plots = LINE * np.cumsum([len(text.splitlines()) for text in (title, note)])
    heights = [max(panel.height(numbers) for panel, numbers in row) for row in rows]
    height = over_plots + sum(heights) + LINE * (down + 1)

    figure = Figure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    figure.text(0.01, 1 - 0.04 / height, title, va="top")
    figure.text(0.01, 1 - (0.04 + over_note) / height, note, va="top")
    _fill_rows(figure, rows, heights, styles)
    if entries:
        handles = [Line2D([], [], **look) for look in entries.values()]
        across = math.ceil(len(entries) / down)
        figure.legend(handles, map(short, entries), loc="outside lower center", ncols=across)
    # The layout is worked out once, for both formats.
    ConstrainedLayoutEngine(rect=(0, 0, 1, 1 - (0.04 + over_plots) / height)).execute(figure)
    figure.set_layout_engine(None)
    return figure


def _save(figure: Figure, folder: Path, plan: Plan) -> None:
    with whole_file(folder / f"{plan.id}.png") as draft:
        figure.savefig(draft)
    # A PDF goes into a paper, whose own caption numbers and names it.
    title, (width, height) = figure.texts[0], figure.get_size_inches()
    title.remove()
    page = Bbox.from_bounds(0, 0, width, height - LINE * len(title.get_text().splitlines()))
    with whole_file(folder / f"{plan.id}.pdf") as draft:
        figure.savefig(draft, bbox_inches=page, metadata={"CreationDate": None})


def _fill_rows(figure: Figure, rows: list[Row], heights: list[float], styles: Styles) -> None:
    grid = figure.add_gridspec(len(rows), 1, height_ratios=heights)
    alike = defaultdict(list)
    for place, row in enumerate(rows):
        # The last row of a wrapped series keeps the width of the panels above it.
        above = rows[place - 1] if place else row
        series = type(above[0][0]) is type(row[-1][0]) and not row[0][0].letter
        columns = max(len(row), len(above)) if series else len(row)
        part = figure.add_subfigure(grid[place])
        cells = part.add_gridspec(1, columns)
        for column, (panel, numbers) in enumerate(row):
            axes = part.add_subplot(cells[column])
            _fill(axes, panel, numbers, styles, 0.8 * figure.get_figwidth() / columns)
            if len(numbers):
                alike[type(panel)].append((axes, numbers))
        _drop_repeated_labels(part.axes)
    for kind, drawn in alike.items():
        kind.align(drawn)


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
