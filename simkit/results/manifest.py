"""`manifest.json`: what a run was, in enough detail to score it, caption it and make it again."""

from typing import Any

from pydantic import BaseModel

FORMAT_VERSION = 1


class SettingRecord(BaseModel):
    name: str
    parameters: dict[str, Any]
    """Every parameter of the design, defaults included."""
    null: str | None = None
    """The setting that differs only in having no causal effect, if the scenario has one."""


class MethodRecord(BaseModel):
    label: str
    name: str
    view: str
    options: dict[str, Any] = {}
    instruments: dict[str, float] | None = None
    """The selection: `p_threshold`, `r2` and `window_kb`."""
    source: str = "built-in"
    citation: str = ""
    estimand: str = "effect"
    one_sided: bool = False
    oracle: bool = False


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    description: str = ""
    design: str
    simulated: bool = True
    replicates: int
    alpha: float = 0.05
    varied: list[str] = []
    """The parameters that differ between settings; each is a column of the tables."""
    settings: list[SettingRecord]
    methods: list[MethodRecord]
    panel: dict[str, Any] = {}
    """Its `name`, `people`, `snps` and `fingerprint`."""
    scenario: dict[str, Any] = {}
    """The scenario after overrides, with its defaults filled in."""
    command: str = ""
    """What makes the run again."""
    versions: dict[str, str] = {}
