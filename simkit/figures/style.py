"""One colour and marker for each method, the same in every figure."""

from collections.abc import Iterable
from itertools import chain, cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simkit.results.manifest import MethodRecord

STYLE_SHEET = Path(__file__).with_name("paper.mplstyle")
PAGE_WIDTH = 7.2
"""Inches."""
Look = dict[str, Any]
"""Keywords for `plot`."""
GUIDE: Look = {"color": "0.35", "linewidth": 0.7, "linestyle": "--", "zorder": 1}
"""How a line of reference is drawn: the truth, the nominal level, the diagonal."""
SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
"""The corners of a map's cell, about its centre."""

# Okabe and Ito's colours without their yellow, and five of Paul Tol's muted ones. No palette
# keeps 25 methods apart, so each also has a marker.
RED, BLUE, GREEN, ORANGE = "#D55E00", "#0072B2", "#009E73", "#E69F00"
SKY, PINK, BLACK = "#56B4E9", "#CC79A7", "#000000"
INDIGO, WINE, OLIVE, GREY, PURPLE = "#332288", "#882255", "#999933", "#888888", "#AA4499"
# No method of the papers has the first colour, so that a user's own stands out among them.
COLOURS = (PURPLE, BLACK, GREEN, PINK, INDIGO, ORANGE, SKY, WINE, OLIVE, BLUE, GREY, RED)
MARKERS = "*Xp<>hdsD^voP"
FIXED = {
    "mr-apss": (RED, "o"),
    "mr-apss-v1": (WINE, "s"),
    "mr-apss, unadjusted": (SKY, "^"),
    "mr-apss-v1, unadjusted": (INDIGO, "v"),
    "mr-apss, jackknife": (SKY, "D"),
    "mr-apss-v1, jackknife": (INDIGO, "D"),
    "mr-apss-true-background": (SKY, "X"),
    "mr-apss-v1-true-background": (INDIGO, "X"),
    "ivw": (BLUE, "s"),
    "ivw-random": (BLUE, "D"),
    "divw": (SKY, "v"),
    "raps": (INDIGO, "^"),
    "egger": (GREEN, "^"),
    "mrmix": (OLIVE, "P"),
    "cml-ma": (GREY, "D"),
    "cml-ma-dp": (GREY, "X"),
    "weighted-median": (BLACK, "o"),
    "weighted-mode": (ORANGE, "D"),
    "cause": (PINK, "v"),
    "lcv": (GREEN, "o"),
    "tsls": (GREY, "s"),
    "tsht": (INDIGO, "P"),
    "genius": (OLIVE, "o"),
    "genius-published": (BLUE, "^"),
    "genius-mawii": (BLACK, "v"),
    "cammel-projection": (RED, "D"),
    "cammel-factorization": (ORANGE, "s"),
    "cammel-naive": (PINK, "o"),
    "stwas": (SKY, "P"),
    "ivw-ld": (BLUE, "v"),
    "egger-ld": (GREEN, "D"),
    "otwas": (GREY, "^"),
}


class Styles(dict[str, Look]):
    """A look for each label. The papers' methods keep theirs from run to run."""

    def __init__(self, methods: Iterable[MethodRecord], others: Iterable[str] = ()) -> None:
        names = {method.label: method.name for method in methods}
        names |= {label: label for label in others if label not in names}
        looks = {label: FIXED[label] for label in names if label in FIXED}
        for label, name in names.items():
            if label not in looks and name in FIXED and FIXED[name] not in looks.values():
                looks[label] = FIXED[name]
        # Twelve colours and thirteen markers come round together after 156 methods.
        pairs = zip(COLOURS * len(MARKERS), cycle(MARKERS))
        spare = [look for look in pairs if look not in FIXED.values()]
        used = {colour for colour, _ in looks.values()}
        fresh = [look for look in spare[: len(COLOURS)] if look[0] not in used]
        queue = cycle(dict.fromkeys(chain(fresh, spare)))
        for label in names:
            colour, marker = looks.get(label) or next(queue)
            self[label] = {"color": colour, "marker": marker}

    def __missing__(self, name: str) -> Look:
        """For a panel that shows a method under its registered name, which is no label."""
        colour, marker = FIXED.get(name, (BLACK, "*"))
        return {"color": colour, "marker": marker}


def short(label: object, width: int = 44) -> str:
    """A label on one line, without its middle if it would crowd out the plot."""
    text = " ".join(str(label).split())
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


def scientific(p: float) -> str:
    """A threshold as scenarios write it: 5e-8."""
    return np.format_float_scientific(p, 2, trim="-", exp_digits=1)


def list_down(axes: Axes, labels: Iterable[str]) -> None:
    """Make the y axis a list, whose first entry is on top, at 0."""
    texts = [short(label) for label in labels]
    axes.set_yticks(range(len(texts)), texts)
    axes.set_ylim(len(texts) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, pad=5)
    axes.grid(axis="x")


def spans(axes: Axes, low: pd.Series, high: pd.Series, colours: list[str]) -> None:
    """A line for each entry of a list, with an arrowhead where it runs past the x limits."""
    left, right = axes.get_xlim()
    ends = low.clip(left, right), high.clip(left, right)
    axes.hlines(range(len(colours)), *ends, colours, linewidth=0.9)
    for edge, off, head in (left, low < left, "<"), (right, high > right, ">"):
        for place in np.flatnonzero(off):
            axes.plot(edge, place, head, color=colours[place], markersize=3, clip_on=False)
