"""Changing a scenario from the command line or from Python, before it is checked."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simkit.scenario.genotypes import BUILT_IN, Genotypes
from simkit.scenario.model import MethodEntry, Scenario
from simkit.support.errors import InputError
from simkit.support.yaml_files import parse_yaml

FILE_KEYS = ("plugins", *(f"genotypes.{key}" for key in Genotypes.file_keys()))


@dataclass(frozen=True)
class Overrides:
    """The options of `simkit run` that change the scenario."""

    replicates: int | None = None
    methods: Sequence[Any] | None = None
    """Replaces the list: labels, names, entries or decorated functions."""
    set: Mapping[str, Any] = field(default_factory=dict)
    """Design parameters or scenario keys, such as ``instruments.r2``. A list is a sweep."""
    genotypes: str | Path | Mapping[str, Any] | Sequence[str | Path] | None = None
    plugins: Sequence[str | Path] = ()
    """Files whose methods join the list, unless `methods` is given."""

    def applied_to(self, original: Mapping[str, Any]) -> dict[str, Any]:
        scenario = _copied(original)
        changes = {"genotypes": self.genotypes, "replicates": self.replicates}
        for key, value in (changes | dict(self.set)).items():
            if value is not None or key in self.set:
                _assign(scenario, key.split("."), _plain(value, key))
        if self.methods is not None:
            listed = scenario.get("methods") or []
            entries = map(MethodEntry.tidied, listed if isinstance(listed, list) else [listed])
            known = [entry for entry in entries if isinstance(entry, dict)]
            scenario["methods"] = [_entry(wanted, known) for wanted in self.methods]
        return scenario

    def as_arguments(self) -> str:
        """The same overrides, as a shell would need them."""
        words = []
        if self.replicates is not None:
            words += ["--replicates", str(self.replicates)]
        if self.methods is not None:
            names = (_entry(wanted, [])["name"] for wanted in self.methods)
            words += ["--methods", ",".join(names)]
        changes = {"genotypes": self.genotypes} if self.genotypes else {}
        for key, value in (changes | dict(self.set)).items():
            words += ["--set", f"{key}={_as_yaml(_plain(value, key))}"]
        for plugin in self.plugins:
            words += ["--plugin", str(plugin)]
        return shlex.join(words)


def parse_assignments(assignments: Sequence[str], *, option: str = "--set") -> dict[str, Any]:
    """The values of ``--set KEY=VALUE``, which are YAML; ``1,2`` is short for ``[1, 2]``."""
    values = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        where = f"{option} {assignment}".lstrip()
        if not (key and equals and text):
            raise InputError(f"{where}: write KEY=VALUE, such as r_g=0.2")
        if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
            number, sweep = text.replace(",", ""), text.replace(",", ", ")
            raise InputError(f"{where}: write {number} for one number, or '[{sweep}]' for a sweep")
        if key == "genotypes.region":
            text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
        swept = "," in text and text[0] not in "[{'\"" and key not in ("description", "genotypes")
        values[key] = parse_yaml(f"[{text}]" if swept else text, where=where)
    return values


def _copied(value: Any) -> Any:
    """A copy in YAML's types, in which no part is shared as those are that an alias gives."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: _copied(each) for key, each in value.items()}
    listed = isinstance(value, list | range | tuple)
    return [_copied(each) for each in value] if listed else value


def _as_yaml(value: Any) -> str:
    text = json.dumps(value, default=str, ensure_ascii=False)
    bare = re.fullmatch(r'"(?!true|false|null)[a-z/][\w/.-]*"', text, re.IGNORECASE)
    return value if bare and isinstance(value, str) else text


def _plain(value: Any, key: str) -> Any:
    """Python's values as YAML would give them; a path is relative to where the user stands."""
    if key == "genotypes" and isinstance(value, Mapping):
        return {field: _plain(each, f"{key}.{field}") for field, each in value.items()}
    is_file = key in FILE_KEYS or (key == "genotypes" and not _is_panel(value))
    if is_file and isinstance(value, str | Path):
        return str(Path(value).expanduser().absolute())
    if isinstance(value, list | tuple):
        return [_plain(each, key) for each in value]
    return _copied(value)


def _is_panel(value: Any) -> bool:
    return isinstance(value, str) and value in BUILT_IN


def _assign(scenario: dict[str, Any], path: list[str], value: Any) -> None:
    first, *rest = path
    if first not in Scenario.model_fields or (first in ("parameters", "grid") and len(rest) == 1):
        name = rest[0] if first in ("parameters", "grid") else ".".join(path)
        _forget_parameter(scenario, name)
        swept = first == "grid" or (first != "parameters" and isinstance(value, list))
        path = ["grid" if swept else "parameters", name]
    elif first == "genotypes" and rest and isinstance(scenario.get(first), str | list):
        scenario[first] = Genotypes.tidied(scenario[first])
    *parents, last = path
    for parent in parents:
        if scenario.get(parent) is None:
            scenario[parent] = {}
        scenario = scenario[parent]
        if not isinstance(scenario, dict):
            raise InputError(f"--set {'.'.join(path)}: {parent} has no keys; set it whole")
    scenario[last] = value


def _forget_parameter(scenario: dict[str, Any], name: str) -> None:
    settings = scenario.get("settings")
    rows = list(settings.values()) if isinstance(settings, dict) else settings
    rows = rows if isinstance(rows, list) else []
    for row in [scenario.get("parameters"), scenario.get("grid"), *rows]:
        if isinstance(row, dict):
            row.pop(name, None)


def _entry(wanted: Any, known: list[dict[str, Any]]) -> dict[str, Any]:
    """The scenario's own entry if it has one, since that holds the method's options."""
    if isinstance(wanted, Mapping):
        return dict(wanted) | {"name": getattr(wanted.get("name"), "name", wanted.get("name"))}
    name = getattr(wanted, "name", wanted)
    by_label = [entry for entry in known if str(entry.get("label") or entry.get("name")) == name]
    by_name = [entry for entry in known if entry.get("name") == name]
    return (by_label or (by_name if len(by_name) == 1 else []) or [{"name": name}])[0]
