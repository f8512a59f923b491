"""The figures of ``reports/*.yaml``: which scenarios make them, and what is claimed of them."""

import re
from collections.abc import Sequence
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
        checked(Paper, read_yaml(path), where=str(path)) for path in bundled("reports").values()
    ]

    def place(paper: Paper) -> tuple[bool, int]:
        number = re.fullmatch(r"S(\d+)", paper.figures[0].id)
        return not number, int(number[1]) if number else 0

    return sorted(found, key=place)


def chosen(names: Sequence[str] = ()) -> list[Paper]:
    """The papers, each with only the figures that the IDs and groups name, in any letter case."""
    everything = [(paper, figure) for paper in papers() for figure in paper.figures]
    known = {"all", *(name for paper, figure in everything for name in (paper.group, figure.id))}
    wanted = [name.strip() for text in names for name in text.split(",") if name.strip()]
    for name in wanted:
        if name.lower() not in map(str.lower, known):
            raise InputError(unknown("figure or group", name, known))
    lowered = {name.lower() for name in wanted or [DEFAULT_GROUP]}
    narrowed = []
    for paper in papers():
        figures = [f for f in paper.figures if lowered & {"all", paper.group, f.id.lower()}]
        if figures:
            narrowed.append(paper.model_copy(update={"figures": figures}))
    return narrowed
