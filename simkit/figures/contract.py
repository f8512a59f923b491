"""The one door for kinds of figure: a subclass of `Panel`, in any file under ``kinds/``."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pydantic import Field, field_validator

from simkit.figures.source import Source, Sources
from simkit.figures.style import PAGE_WIDTH, Look, Styles
from simkit.scoring.fits import Fits
from simkit.support.discovery import discover
from simkit.support.errors import unknown
from simkit.support.models import Model

MOST_PANELS = 12
"""A run's own figure has no more; maps show all the settings of a larger run."""


class Panel(Model):
    """A kind of plot. Its fields are the keys of a panel in ``reports/*.yaml``.

    A kind has a `name`, works out its `numbers` from stored results, and can `draw` them. To
    appear in runs' own reports, it says in `for_run` which figures suit a run.
    """

    name: ClassVar[str]
    key: ClassVar[str] = ""
    """How to read it, for the caption."""
    legend: ClassVar[bool] = True
    """Whether the legend lists the numbers' column `method`."""

    scenario: str = ""
    where: dict[str, Any] = Field(default_factory=dict)
    """Parameters, or `setting`, each with the value or values to show."""
    per: tuple[str, ...] = ()
    """Parameters, or `setting`: the panel is repeated for each of their combinations."""
    methods: dict[str, str] | None = None
    """The labels to show, each with the name to show it under. Plugins' methods join them."""
    title: str | None = None
    """Parameters in braces are filled in. By default, the values of `per`."""
    letter: str = ""

    @abstractmethod
    def numbers(self, sources: Sources) -> pd.DataFrame:
        """What is plotted, and saved beside the figure."""

    @abstractmethod
    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        """Plot the numbers, which are not empty."""

    @classmethod
    def for_run(cls, source: Source) -> Iterator["Plan"]:
        """The figures of this kind that suit a run."""
        yield from ()

    @classmethod
    def align(cls, drawn: Sequence[tuple[Axes, pd.DataFrame]]) -> None:
        """Finish all of a figure's panels of this kind together: give them one scale, say."""

    def entries(self, numbers: pd.DataFrame, styles: Styles) -> dict[str, Look]:
        """What this panel adds to the figure's legend."""
        return {label: styles[label] for label in numbers["method"].unique()} if self.legend else {}

    def width(self, numbers: pd.DataFrame) -> float:
        """In inches, if it is alone in its row."""
        return 0.7 * PAGE_WIDTH

    def height(self, numbers: pd.DataFrame) -> float:
        """In inches, with title and labels."""
        return 2.3

    def reading(self, numbers: pd.DataFrame) -> list[str]:
        """The caption's sentences on this panel's marks."""
        return [self.key]

    def scenarios(self) -> list[str]:
        """The scenarios that must be run first."""
        return [self.scenario]

    def fits(self, sources: Sources) -> list[Fits]:
        return [
            fits
            for fits in sources[self.scenario].select(self.where)
            if self.methods is None
            or fits.method.label in self.methods
            or fits.method.source != "built-in"
        ]

    def shown(self, label: str) -> str:
        return (self.methods or {}).get(label, label)

    def expanded(self, sources: Sources) -> list[Self]:
        """A panel for each combination of `per`, with its title filled in."""
        source = sources[self.scenario]
        panels: dict[str, Self] = {}
        for setting in source.settings(self.where):
            parameters = source.parameters[setting]
            own = {key: parameters.get(key) for key in self.per}
            named = (
                str(v) if key == "setting" else f"{key} = {_plain(v)}"
                for key, v in own.items()
                if (key, v) != ("setting", "default")  # A scenario's only setting needs no title.
            )
            filling = {key: _plain(value) for key, value in parameters.items()}
            title = self.title.format_map(filling) if self.title else ", ".join(named)
            letter = "" if panels else self.letter
            where = self.where | {key: [value] for key, value in own.items()}
            changes = {"where": where, "title": title, "letter": letter}
            panels.setdefault(repr(own), self.model_copy(update=changes))
        return list(panels.values()) or [self.model_copy(update={"title": ""})]


class Plan(Model):
    """A figure: its words, and its rows of panels."""

    id: str
    title: str
    caption: str = ""
    columns: int = 3
    """A row with more panels than this is wrapped."""
    rows: list[list[Panel]]

    @field_validator("rows", mode="before")
    @classmethod
    def _of_their_kinds(cls, rows: Sequence[Sequence[Any]]) -> list[list[Panel]]:
        return [[_panel(given) for given in row] for row in rows]

    def scenarios(self) -> list[str]:
        return [name for row in self.rows for panel in row for name in panel.scenarios()]


def _plain(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _panel(given: Panel | dict[str, Any]) -> Panel:
    if isinstance(given, Panel):
        return given
    fields = dict(given)
    if (kind := fields.pop("kind", None)) not in builtin_kinds():
        raise ValueError(unknown("kind", kind, builtin_kinds()))
    return builtin_kinds()[kind](**fields)


def for_each_setting(panel: Panel, settings: list[str], **words: str) -> Iterator[Plan]:
    """A figure with the panel repeated for the settings, or for an even sample of too many."""
    places = np.linspace(0, len(settings) - 1, min(len(settings), MOST_PANELS)).round()
    shown = [settings[int(place)] for place in places]
    if len(shown) < len(settings):
        words["caption"] = f"{len(shown)} of {len(settings)} settings are shown, evenly spaced."
    if shown:
        each = panel.model_copy(update={"where": {"setting": shown}, "per": ("setting",)})
        yield Plan(rows=[[each]], columns=2 if len(shown) == 4 else 3, **words)


def is_kind(candidate: object) -> bool:
    return (
        isinstance(candidate, type) and issubclass(candidate, Panel) and "name" in vars(candidate)
    )


@cache
def builtin_kinds() -> dict[str, type[Panel]]:
    """The kinds of panel that ship with simkit, by name."""
    return discover("simkit.figures.kinds", is_kind)
