"""The one door for designs, built-in or not."""

from collections.abc import Callable
from functools import cache
from typing import ClassVar, Self, TypeVar

import numpy as np

from simkit.support.discovery import discover
from simkit.support.models import Model

Streams = Callable[[str], np.random.Generator]
"""Gives a replicate's random stream of a given name, which all settings share."""


class Design(Model):
    """A kind of study. Its fields are a scenario's `parameters`, and an instance is a setting."""

    name: ClassVar[str]
    engines: ClassVar[tuple[str, ...]]
    """The engines that can run it, the default first."""
    default_genotypes: ClassVar[str | None] = None
    """The built-in panel of the paper's scale, if there is one."""
    simulated: ClassVar[bool] = True
    """False for real data."""
    real_instruments: ClassVar[bool] = False
    """Whether methods select instruments as in real GWAS, which they do in any real data."""

    def null(self) -> Self | None:
        """The same setting without the causal effect, if the design has such a thing."""
        return None


Declared = TypeVar("Declared", bound=type[Design])


def design(name: str) -> Callable[[Declared], Declared]:
    """Give a subclass of a design the name by which scenarios ask for it."""

    def decorate(cls: Declared) -> Declared:
        cls.name = name
        return cls

    return decorate


def is_design(candidate: object) -> bool:
    return (
        isinstance(candidate, type) and issubclass(candidate, Design) and "name" in vars(candidate)
    )


@cache
def builtin_designs() -> dict[str, type[Design]]:
    """The designs that ship with simkit, by name."""
    return discover("simkit.designs", is_design)
