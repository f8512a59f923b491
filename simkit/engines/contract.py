"""All that the runner knows of a kind of study."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd

from simkit.designs.contract import Design
from simkit.genotypes.sources import open_panel, panel_shape
from simkit.scenario.genotypes import Genotypes
from simkit.support.arrays import Floats, Names
from simkit.support.discovery import discover
from simkit.support.errors import InputError, Skip
from simkit.support.seeds import stream
from simkit.support.selection import Selection
from simkit.views import Truth, View
from simkit.views.view import Kind

Setting = TypeVar("Setting", bound=Design)


@dataclass(frozen=True, eq=False)
class Cell(Generic[Setting]):
    """One replicate of one setting, still to be made. Replicates count from 0."""

    design: Setting
    replicate: int
    seed: int

    def stream(self, purpose: str) -> np.random.Generator:
        """A random stream that no parameter value affects, so that settings share their draws."""
        return stream(self.seed, self.design.name, self.replicate, purpose)


class Replicate(ABC):
    """The data of one cell."""

    truth: Truth
    facts: dict[str, Any]
    """Columns for this replicate's rows. Arrays among them (``gene``) give a row to each entry."""

    @abstractmethod
    def view(self, kind: type[Kind], selection: Selection) -> Kind:
        """A view, made on first request and shared from then on. Raises `Skip` if there is none."""

    @abstractmethod
    def export(self, folder: Path, selection: Selection) -> dict[str, Path]:
        """Write the replicate as standard files, and say what a user should know of: by title."""


@dataclass(frozen=True)
class Needs:
    """Bytes that a study takes, roughly."""

    memory_per_worker: int = 0
    cache: int = 0
    """What has yet to be built on disk."""


@dataclass(frozen=True)
class Engine(ABC, Generic[Setting]):
    """Makes the replicates of a family of designs.

    An engine is pickled to the workers, where equal engines are one object: whatever it opens
    belongs in a `cached_property`.
    """

    name: ClassVar[str]
    views: ClassVar[tuple[type[View], ...]]
    """The views that make sense here. A scenario with a method on any other is refused."""
    unused: ClassVar[tuple[str, ...]]
    """The keys of `genotypes` that would have no effect here, and so are refused."""

    genotypes: Genotypes

    def __post_init__(self) -> None:
        for key in self.unused:
            if getattr(self.genotypes, key) != Genotypes.model_fields[key].default:
                raise InputError(f"genotypes.{key} does not apply to this design; remove it")

    def __reduce__(self) -> tuple[Any, ...]:
        return _engine, (type(self), self.genotypes)

    def completed(self, design: Setting) -> Setting:
        """The setting, with the values that it leaves to the inputs. This is quick."""
        return design

    @abstractmethod
    def check(self, design: Setting) -> None:
        """Raise `InputError` if the setting cannot be run on these inputs. This is quick."""

    @abstractmethod
    def fingerprint(self, design: Setting) -> str:
        """A digest of the panel and any other files that the setting reads. This is quick."""

    @abstractmethod
    def prepare(self, designs: Sequence[Setting], selections: Sequence[Selection]) -> None:
        """Build and cache what all replicates share, before any worker starts."""

    def describe(self) -> dict[str, Any]:
        """The prepared panel's ``name``, ``people`` and ``snps``, for manifests and captions."""
        panel = panel_shape(self.genotypes) if self.genotypes.name else open_panel(self.genotypes)
        return {"name": self.genotypes.title, "people": panel.n_people, "snps": panel.n_snps}

    @abstractmethod
    def simulate(self, cells: Sequence[Cell[Setting]]) -> Iterator[Replicate]:
        """The cells' replicates, in order. None depends on which others are in the batch."""

    def replicates(self, design: Setting, asked: int) -> int:
        """How many replicates a setting has. With real data a pair of traits is one."""
        return asked

    def batch_size(self, design: Setting) -> int:
        """How many cells are best made together."""
        return 64

    def needs(self, design: Setting) -> Needs:
        """What the setting takes, so that a run that cannot fit is refused. This is quick."""
        return Needs()

    def tables(self, design: Setting, selections: Sequence[Selection]) -> dict[str, pd.DataFrame]:
        """Further tables for the run's folder, by name, such as what QC dropped."""
        return {}

    def ld(self, design: Setting, snps: Names) -> Floats:
        """The correlations of SNPs by name, for instruments that come from the store."""
        raise Skip("needs the LD between SNPs, which this design does not give")


@cache
def _engine(kind: type[Engine[Any]], genotypes: Genotypes) -> Engine[Any]:
    return kind(genotypes)


@cache
def builtin_engines() -> dict[str, type[Engine[Any]]]:
    """The engines that ship with simkit, by name."""
    return discover(
        "simkit.engines",
        lambda each: isinstance(each, type) and issubclass(each, Engine) and "name" in vars(each),
    )
