"""The code behind a method, design or metric, so that an edit to any of it is noticed."""

import ast
import dis
import io
import site
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from simkit.support.files import PACKAGE, file_digest
from simkit.support.seeds import digest

LIBRARIES = [Path(each) for each in (*site.getsitepackages(), site.getusersitepackages())]


def imports_digest(files: Iterable[Path]) -> str:
    """A hash of Python files, and of those that they import, directly or not.

    Imports are followed into the user's own files, a file's own package and simkit's methods.
    Of a library it counts only whether it is installed.
    """
    waiting, seen, absent = list(files), set(), set()
    while waiting:
        if (path := waiting.pop()) in seen:
            continue
        seen.add(path)
        ours = path.is_relative_to(PACKAGE)
        for name, level in _imports(path.read_bytes()):
            top, *rest = name.split(".")
            if not level and (top in sys.stdlib_module_names or (ours and top != PACKAGE.name)):
                continue
            if not (start := _located(top, path, level)):
                absent.add(top)
            elif _followed(start.joinpath(*rest), path):
                parts = (start.joinpath(*rest[:depth]) for depth in range(len(rest) + 1))
                waiting += [
                    file for part in parts for file in _files(part) if _followed(file, path)
                ]
    return digest(sorted(map(file_digest, seen)), sorted(absent))


def object_digest(value: object) -> str:
    """A hash of what a script or notebook defined: its code, and all that this refers to."""
    pickler = _Describer(stream := io.BytesIO())
    pickler.dump(value)
    modules = (sys.modules.get(name) for name in pickler.modules - {"__main__"})
    files = {Path(file) for module in modules if (file := getattr(module, "__file__", None))}
    for top, *rest in (name.split(".") for name in pickler.imported):
        if start := _located(top, Path("script").absolute(), 0):
            files.update(_files(start.joinpath(*rest)))
    own = [file for file in files if file.suffix == ".py" and _followed(file, Path.cwd())]
    return digest(stream.getvalue().hex(), imports_digest(filter(Path.is_file, own)))


class _Describer(cloudpickle.Pickler):
    """Notes the modules that a value refers to, and leaves out where its code stands."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.modules: set[str] = set()
        self.imported: set[str] = set()
        """Those that a function imports when it is called."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            counts = value.co_argcount, value.co_kwonlyargcount, value.co_flags
            names = value.co_names, value.co_varnames, value.co_freevars
            steps = dis.get_instructions(value)
            self.imported.update(step.argval for step in steps if step.opname == "IMPORT_NAME")
            return tuple, (
                (value.co_code, value.co_exceptiontable, value.co_consts, names, counts),
            )
        is_module = isinstance(value, ModuleType)
        self.modules.add(value.__name__ if is_module else str(getattr(value, "__module__", "")))
        return super().reducer_override(value)


@cache
def _imports(source: bytes) -> list[tuple[str, int]]:
    """What may be a module among the names that a file imports, each with its leading dots."""
    try:
        nodes = list(_statements(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []
    plain = [(a.name, 0) for node in nodes if isinstance(node, ast.Import) for a in node.names]
    return plain + [
        (".".join(filter(None, [node.module, alias.name])), node.level)
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


def _located(top: str, importer: Path, level: int) -> Path | None:
    """Where a top-level module stands, without its suffix."""
    if level:
        return importer.parents[level - 1] / top
    if top == PACKAGE.name:
        return PACKAGE
    places = (Path(folder, top).absolute() for folder in (*sys.path, str(importer.parent)))
    return next((place for place in places if place.is_dir() or any(_files(place))), None)


def _files(module: Path) -> Iterator[Path]:
    return filter(Path.is_file, (Path(f"{module}.py"), module / "__init__.py"))


def _followed(path: Path, importer: Path) -> bool:
    if path.is_relative_to(PACKAGE):
        return path.is_relative_to(PACKAGE / "methods")
    for library in filter(path.is_relative_to, LIBRARIES):
        return importer.is_relative_to(library / path.relative_to(library).parts[0])
    return not path.is_relative_to(Path(ast.__file__).parent)
