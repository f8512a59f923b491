"""Finding methods, designs, metrics and figure kinds where they are defined."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import Any


def defined_in(module: ModuleType, wanted: Callable[[Any], bool]) -> dict[str, Any]:
    """The wanted members of a module, by their `name`."""
    return {member.name: member for member in vars(module).values() if wanted(member)}


def discover(package: str, wanted: Callable[[Any], bool]) -> dict[str, Any]:
    """The wanted members of every module under a package: a new file needs no listing."""
    found: dict[str, Any] = {}
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        found |= defined_in(import_module(module.name), wanted)
    return found


def bundled(folder: str) -> dict[str, Path]:
    """The YAML files that ship in ``scenarios``, ``runners`` or ``reports``, by their stem."""
    paths = (Path(str(entry)) for entry in files(f"simkit_{folder}").iterdir())
    return {path.stem: path for path in sorted(paths) if path.suffix == ".yaml"}
