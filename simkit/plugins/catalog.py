"""Every method, design and metric that a study can name, and where each came from."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from simkit.designs.contract import builtin_designs, is_design
from simkit.methods.contract import PLUGIN_MODULE, Method, builtin_methods, decorated, is_method
from simkit.plugins.files import PluginFile, explained
from simkit.plugins.r_methods import RFunction
from simkit.plugins.sources import imports_digest, object_digest
from simkit.scoring.contract import builtin_metrics, is_metric
from simkit.support.errors import InputError, unknown
from simkit.support.seeds import digest

BUILT_IN, SCRIPT, PACKAGE = "built-in", "passed from Python", "installed package"
GROUP = "simkit.methods"
KINDS: dict[str, tuple[Callable[[Any], bool], Callable[[], dict[str, Any]]]] = {
    "method": (is_method, builtin_methods),
    "design": (is_design, builtin_designs),
    "metric": (is_metric, builtin_metrics),
}
Plugins = Sequence[str | Path] | str | Path


@dataclass(frozen=True)
class Item:
    """A method, design or metric."""

    value: Any
    source: str
    file: PluginFile | None = None

    @cached_property
    def code_digest(self) -> str:
        """A hash of its code, so that an edit is noticed."""
        code = getattr(self.value, "function", self.value)
        if self.file:
            return digest(self.file.code, code.versions() if isinstance(code, RFunction) else None)
        if self.source != SCRIPT:
            home = sys.modules[getattr(self.value, "home", code.__module__)]
            return imports_digest([Path(str(home.__file__))])
        try:
            return object_digest((code, getattr(self.value, "min_instruments", None)))
        except Exception as error:
            raise InputError(
                f"{self.value.name} cannot be sent to the workers ({error}). Make what it uses "
                "inside the function, or move it to a plugin file"
            ) from None


@dataclass
class Catalog:
    files: list[PluginFile] = field(default_factory=list)
    items: dict[str, dict[str, Item]] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    """What is wrong with each installed entry point that was tried and is of no use."""

    @classmethod
    def load(cls, plugins: Plugins = (), passed: Iterable[Method] = ()) -> "Catalog":
        """What is built in, with what plugin files define and what the caller passes."""
        catalog = cls()
        for kind, (_, built_in) in KINDS.items():
            catalog.items[kind] = {name: Item(each, BUILT_IN) for name, each in built_in().items()}
        for path in dict.fromkeys(plugin_paths(plugins)):
            catalog._add_file(PluginFile.read(path))
        for method in passed:
            catalog._add("method", Item(method, SCRIPT))
        return catalog

    def find(self, kind: str, name: str) -> Item:
        """An item by its name. Installed packages are imported only if they may hold it."""
        if name not in self.items[kind]:
            self._add_decorated()
        if name not in self.items[kind]:
            self._add_installed(entry_points(group=GROUP, name=name))
        if name not in self.items[kind] and name not in self.broken:
            self.complete()
        item = self.items[kind].get(name)
        # Of two packages that claim one name, neither is known to be the one that is meant.
        if item and not (item.source.startswith(PACKAGE) and name in self.broken):
            return item
        if name in self.broken:
            raise InputError(self.broken[name])
        hint = f"A {kind} of your own needs its file too: --plugin FILE"
        lines = unknown(kind, name, self.items[kind]), hint, *self.broken.values()
        raise InputError("\n".join(lines))

    def methods(self, wanted: Iterable[object]) -> list[Method]:
        """The methods of these names; a decorated function stands for itself."""
        return [
            each if isinstance(each, Method) else self.find("method", _name(each)).value
            for each in wanted
        ]

    def complete(self) -> "Catalog":
        """Add the methods of all installed packages, and those that a script has decorated."""
        self._add_decorated()
        self._add_installed(entry_points(group=GROUP))
        return self

    def defined_by(self, kind: str, plugins: Plugins) -> list[str]:
        sources = set(map(str, plugin_paths(plugins)))
        return [name for name, item in self.items[kind].items() if item.source in sources]

    def added(self, kind: str) -> list[Any]:
        """Those that are not built in."""
        return [item.value for item in self.items[kind].values() if item.source != BUILT_IN]

    def _add_file(self, file: PluginFile) -> None:
        self.files.append(file)
        found = list(_members(file.load()))
        if not found:
            raise InputError(f'plugin {file.path} defines no method: add @simkit.method("NAME")')
        for kind, member in found:
            with blaming(f"plugin {file.path}"):
                self._add(kind, Item(member, str(file.path), file))

    def _add_installed(self, points: Iterable[EntryPoint]) -> None:
        for point in points:
            source = f"{PACKAGE} {point.dist.name}" if point.dist else PACKAGE
            try:
                with redirect_stdout(sys.stderr):
                    loaded = point.load()
                found = list(_members(loaded))
                if not found:
                    raise InputError(f"{point.value} is no method, nor a module that defines one")
                for kind, member in found:
                    # A metric would join every study that happened to import its package.
                    if kind != "metric":
                        self._add(kind, Item(member, source))
            except (Exception, SystemExit) as error:
                self.broken[point.name] = f"entry point {point.name} of {source}{explained(error)}"

    def _add_decorated(self) -> None:
        packages = (f"{point.module.partition('.')[0]}." for point in entry_points(group=GROUP))
        others = (PLUGIN_MODULE, *packages)
        # A cell that was run again has replaced its method.
        for method in reversed(decorated):
            if not f"{method.home}.".startswith(others):
                self.items["method"].setdefault(method.name, Item(method, SCRIPT))

    def _add(self, kind: str, item: Item) -> None:
        holder = self.items[kind].setdefault(item.value.name, item)
        if holder.value is not item.value:
            by = "twice in this file" if item.file and holder.file == item.file else holder.source
            raise InputError(f"the {kind} name {item.value.name!r} is taken ({by}). Choose another")


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Put the place before the message of any bad input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def plugin_paths(plugins: Plugins) -> list[Path]:
    listed = [plugins] if isinstance(plugins, str | Path) else plugins
    return [Path(plugin).expanduser().resolve() for plugin in listed]


def _name(given: object) -> str:
    if callable(given):
        raise InputError(f'methods: decorate {given!r} with @simkit.method("NAME")')
    return str(given).strip()


def _members(loaded: object) -> Iterator[tuple[str, Any]]:
    """Its methods, designs and metrics, even a method whose variable was used again."""
    values = [loaded]
    if isinstance(loaded, ModuleType):
        values = [*(m for m in decorated if m.home == loaded.__name__), *vars(loaded).values()]
    for kind, (wanted, _) in KINDS.items():
        yield from ((kind, value) for value in values if wanted(value))
