"""Every method, design and metric that a study can name, and where each came from."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from simkit.designs.contract import builtin_designs, is_design
from simkit.methods.contract import Method, builtin_methods, is_method
from simkit.plugins.files import PluginFile
from simkit.scoring.contract import builtin_metrics, is_metric
from simkit.support.discovery import defined_in
from simkit.support.errors import InputError, unknown
from simkit.support.files import PACKAGE, file_digest
from simkit.support.seeds import digest

BUILT_IN, SCRIPT = "built-in", "passed from Python"
KINDS: dict[str, tuple[Callable[[Any], bool], Callable[[], dict[str, Any]]]] = {
    "method": (is_method, builtin_methods),
    "design": (is_design, builtin_designs),
    "metric": (is_metric, builtin_metrics),
}


@dataclass(frozen=True)
class Item:
    """A method, design or metric."""

    value: Any
    source: str

    @property
    def code_digest(self) -> str:
        """A hash of its file and the neighbours that this imports, so that an edit is noticed."""
        code = getattr(self.value, "function", self.value)
        module = sys.modules.get(code.__module__)
        pickled = cloudpickle.dumps(code).hex() if self.source == SCRIPT else None
        if module is None or module.__name__ == "__main__" or not hasattr(module, "__file__"):
            return digest(pickled)
        home = Path(str(module.__file__)).parent
        near = PACKAGE / "methods" if is_method(self.value) and self.source == BUILT_IN else home
        return digest(pickled, sorted(map(file_digest, _files_under(module, near, set()))))


@dataclass
class Catalog:
    files: list[PluginFile] = field(default_factory=list)
    items: dict[str, dict[str, Item]] = field(default_factory=dict)

    @classmethod
    def load(cls, plugins: Sequence[str | Path] = (), passed: Iterable[Method] = ()) -> "Catalog":
        """What is built in, with what plugin files define and what the caller passes."""
        catalog = cls()
        for kind, (_, built_in) in KINDS.items():
            catalog.items[kind] = {name: Item(each, BUILT_IN) for name, each in built_in().items()}
        for path in dict.fromkeys(Path(plugin).expanduser().resolve() for plugin in plugins):
            catalog.files.append(PluginFile.read(path))
            catalog._add_module(catalog.files[-1].load(), str(path))
        for method in passed:
            catalog._add("method", method, SCRIPT)
        return catalog

    def find(self, kind: str, name: str) -> Item:
        if name not in self.items[kind]:
            raise InputError(unknown(kind, name, self.items[kind]))
        return self.items[kind][name]

    def defined_by(self, kind: str, plugins: Sequence[str | Path]) -> list[str]:
        sources = {str(Path(plugin).expanduser().resolve()) for plugin in plugins}
        return [name for name, item in self.items[kind].items() if item.source in sources]

    def added(self, kind: str) -> list[Any]:
        """Those that are not built in."""
        return [item.value for item in self.items[kind].values() if item.source != BUILT_IN]

    def _add_module(self, module: ModuleType, source: str) -> None:
        found = [
            (kind, member)
            for kind, (wanted, _) in KINDS.items()
            for member in defined_in(module, wanted).values()
        ]
        if not found:
            raise InputError(f'plugin {source} defines no method: add @simkit.method("NAME")')
        for kind, member in found:
            self._add(kind, member, source)

    def _add(self, kind: str, member: Any, source: str) -> None:
        holder = self.items[kind].setdefault(member.name, Item(member, source))
        if holder.value is not member:
            raise InputError(
                f"{source}: the {kind} name {member.name!r} is taken ({holder.source}). "
                "Choose another"
            )


def _files_under(module: ModuleType, folder: Path, seen: set[Path]) -> set[Path]:
    """The module's file, and those under `folder` that it imports, directly or not."""
    path = Path(getattr(module, "__file__", None) or "/")
    installed = "site-packages" in path.parts[len(folder.parts) :]
    if path in seen or installed or not (path.is_relative_to(folder) and path.is_file()):
        return seen
    seen.add(path)
    for member in list(vars(module).values()):
        origin = member if isinstance(member, ModuleType) else None
        if origin := origin or sys.modules.get(str(getattr(member, "__module__", ""))):
            _files_under(origin, folder, seen)
    return seen
