"""The keys of a scenario file."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from simkit.scenario.genotypes import Genotypes
from simkit.support.errors import InputError
from simkit.support.models import Listed, Model, UserPath
from simkit.support.selection import Selection

MAX_SETTINGS, MAX_REPLICATES = 10_000, 1_000_000

Parameters = dict[str, Any]


class MethodEntry(Model):
    """An item of `methods`. A bare string is a name; other keys than these are options."""

    name: str
    """A registered method."""
    label: str | None = Field(None, min_length=1, max_length=100, coerce_numbers_to_str=True)
    """What tables and figures call it; by default its name."""
    options: Parameters = {}
    """Keyword arguments of the method."""
    instruments: Selection = Selection()
    """Overrides the scenario's `instruments` for this method."""

    @classmethod
    def tidied(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return {"name": given} if isinstance(given, str) else given
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        inline = {key: value for key, value in given.items() if key not in own}
        options = own.get("options") or {}
        if not isinstance(options, dict):
            return own
        if twice := [key for key in inline if key in options]:
            raise InputError(f"{twice[0]} is given both in options and beside them; keep one")
        return own | {"options": inline | options}

    @property
    def shown(self) -> str:
        return self.label or self.name


class Scenario(Model):
    """A study: a design in one or more settings, and the methods to run on each replicate."""

    description: str = ""
    """What the study is for, in a line."""
    design: str
    """A registered design."""
    engine: str | None = None
    """How replicates are made; by default the design's first engine."""
    genotypes: Genotypes | None = None
    """A built-in panel or PLINK files; by default the design's paper-scale panel."""
    replicates: int = Field(50, ge=1, le=MAX_REPLICATES)
    """Replicates of each setting."""
    seed: int = 1
    """All randomness derives from this."""
    alpha: float = Field(0.05, gt=0, lt=1)
    """The level of the tests behind type I error and power."""
    parameters: Parameters = {}
    """The design's parameters that all settings share."""
    grid: dict[str, Annotated[list[Any], Listed, Field(min_length=1)]] = {}
    """Values to sweep; every combination is a setting."""
    settings: dict[
        Annotated[str, Field(coerce_numbers_to_str=True, min_length=1)], Parameters | None
    ] = {}
    """Named sets of parameters. With a `grid` as well, each is crossed with it."""
    instruments: Selection = Selection()
    """Overrides each method's own selection of instruments."""
    methods: Annotated[list[MethodEntry], Listed] = Field(min_length=1, max_length=200)
    """Names, or entries with a `name` and any of `label`, `options` and `instruments`."""
    timeout_s: float = Field(600, gt=0, le=1e6)
    """The seconds after which one fit is stopped."""
    plugins: Annotated[list[UserPath], Listed] = []
    """Files that define methods, designs or metrics. They are code, and are run."""

    @classmethod
    def tidied(cls, given: Any) -> Any:
        # A key with nothing after it means its default.
        return {key: value for key, value in given.items() if value is not None}

    @field_validator("methods", mode="before")
    @classmethod
    def _from_line(cls, given: Any) -> Any:
        return given.replace(",", " ").split() if isinstance(given, str) else given

    @field_validator("settings", mode="before")
    @classmethod
    def _from_rows(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        names = [row.get("name") if isinstance(row, dict) else None for row in given]
        if None in names or len(set(map(str, names))) < len(names):
            raise ValueError("give each row a name of its own, as in {name: weak, h2: 0.1}")
        return {row["name"]: {k: v for k, v in row.items() if k != "name"} for row in given}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = max(1, len(self.settings)) * math.prod(map(len, self.grid.values()))
        if count > MAX_SETTINGS:
            raise ValueError(f"grid: {count:,} settings are over the limit of {MAX_SETTINGS:,}")
        for key, values in self.grid.items():
            if len(set(map(_value_name, values))) < len(values):
                raise ValueError(f"grid.{key}: a value is listed twice; remove one")
            if any(key in (row or {}) for row in [self.parameters, *self.settings.values()]):
                raise ValueError(f"grid.{key}: it is set in parameters or settings too; keep one")
        if len(self.expanded()) < count:
            raise ValueError("settings: two would get the same name; rename one")
        labels = [entry.shown for entry in self.methods]
        if twice := [label for label in labels if labels.count(label) > 1]:
            raise ValueError(f"methods: {twice[0]!r} is listed twice; give each its own label")
        return self

    def expanded(self) -> dict[str, Parameters]:
        """The parameters that each setting states, by the setting's name."""
        settings = {}
        for name, row in (self.settings or {"": {}}).items():
            for values in product(*self.grid.values()):
                point = dict(zip(self.grid, values, strict=True))
                parts = [name, *(f"{key}={_value_name(value)}" for key, value in point.items())]
                title = ", ".join(filter(None, parts)) or "default"
                settings[title] = self.parameters | (row or {}) | point
        return settings


def _value_name(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)
