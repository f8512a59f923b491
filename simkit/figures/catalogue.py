"""The figures of ``reports/*.yaml``: which scenarios make them, and what is claimed of them."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from pydantic import Field

from simkit.figures.claims import Claim
from simkit.figures.contract import Plan
from simkit.support.discovery import bundled
from simkit.support.errors import InputError, unknown
from simkit.support.models import Model, checked
from simkit.support.yaml_files import read_yaml

DEFAULT_GROUP = "simulation"


class PaperFigure(Plan):
    claims: list[Claim] = Field(default_factory=list)

    def scenario_of(self, claim: Claim) -> str:
        return claim.scenario or self.rows[0][0].scenario

    def scenarios(self) -> list[str]:
        return list(dict.fromkeys([*super().scenarios(), *map(self.scenario_of, self.claims)]))


class Paper(Model):
    """One file of ``reports/``."""

    name: str
    """The file's, which also serves as a group."""
    group: str
    paper: str
    defaults: dict[str, str] = Field(default_factory=dict)
    """How the labels of methods as the paper ran them start, and how those of our defaults do."""
    choices: list[str] = Field(default_factory=list)
    """What we chose where the paper is silent."""
    figures: list[PaperFigure]


@cache
def papers() -> list[Paper]:
    """The bundled files: the supplement's figures in their order, and then the others."""
    found = [
        checked(Paper, read_yaml(path) | {"name": name}, where=str(path))
        for name, path in bundled("reports").items()
    ]

    def place(paper: Paper) -> tuple[bool, int]:
        number = re.fullmatch(r"S(\d+)", paper.figures[0].id)
        return not number, int(number[1]) if number else 0

    return sorted(found, key=place)


def chosen(names: Sequence[str] = ()) -> list[Paper]:
    """The papers, each with only the figures that the IDs and groups name, in any letter case."""

    def titles(paper: Paper, figure: PaperFigure) -> set[str]:
        return {"all", paper.group, paper.name, figure.id}

    known = {title for paper in papers() for each in paper.figures for title in titles(paper, each)}
    spelled = {title.lower(): title for title in known}
    given = [name.strip() for text in names for name in text.split(",") if name.strip()]
    for name in given:
        if name.lower() not in spelled:
            raise InputError(unknown("figure or group", name, known))
    wanted = {spelled[name.lower()] for name in given or [DEFAULT_GROUP]}
    return narrowed(papers(), lambda paper, figure: bool(wanted & titles(paper, figure)))


def narrowed(some: list[Paper], keep: Callable[[Paper, PaperFigure], bool]) -> list[Paper]:
    """The papers with only the figures to keep, less any that are left with none."""
    kept = ([figure for figure in paper.figures if keep(paper, figure)] for paper in some)
    return [
        paper.model_copy(update={"figures": figures})
        for paper, figures in zip(some, kept, strict=True)
        if figures
    ]
