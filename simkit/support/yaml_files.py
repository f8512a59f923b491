"""Reading users' YAML. It is YAML 1.2, in which 5e-8 is a number, and it runs no code."""

import re
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.composer import MaxDepthExceededError

from simkit.support.errors import InputError

MAX_BYTES, MAX_DEPTH, MAX_VALUES = 250_000, 20, 100_000


def read_yaml(path: Path) -> dict[str, Any]:
    """The keys and values of a file."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    parsed = parse_yaml(content, where=str(path))
    if not isinstance(parsed, dict):
        raise InputError(f"{path}: expected lines of 'key: value'; start a title line with #")
    return parsed


def write_yaml(content: dict[str, Any], path: Path) -> None:
    YAML().dump(content, path)


def parse_yaml(content: str | bytes, *, where: str) -> Any:
    if len(content) > MAX_BYTES:
        raise InputError(f"{where} is over the limit of {MAX_BYTES:,} bytes for YAML")
    loader = YAML(typ="safe", pure=True)
    loader.max_depth = MAX_DEPTH
    try:
        # Merge keys are expanded as values are built, so the limits are checked before that.
        node = loader.compose(content)
        _check_expansion(node, where)
        _check_thousands(node, where)
        return node and loader.constructor.construct_document(node)
    except InputError:
        raise
    except MaxDepthExceededError:
        raise InputError(f"{where} nests deeper than the limit of {MAX_DEPTH} levels") from None
    except Exception as error:
        # A value that does not suit its tag, such as `!!bool maybe`, can raise anything.
        raise InputError(f"{where}{_describe(error)}") from None


def _describe(error: Exception) -> str:
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    if mark is None:
        first_line = str(error).partition("\n")[0]
        return f": {first_line}. Save it as plain YAML, in UTF-8"
    mend = "Use plain spaces, write 'key: value' once for each key, and start a title with #"
    return f", line {mark.line + 1}: {problem}. {mend}"


def _check_expansion(root: Node, where: str) -> None:
    """A few aliases can stand for billions of values, or for themselves."""
    level, seen = [root], 0
    for _ in range(MAX_DEPTH + 1):
        parents = [node for node in level if isinstance(node, MappingNode | SequenceNode)]
        seen += sum(len(node.value) for node in parents)
        if seen > MAX_VALUES:
            raise InputError(f"{where} expands past the limit of {MAX_VALUES:,} values")
        level = [child for node in parents for child in _children(node)]
    if level:
        raise MaxDepthExceededError


def _check_thousands(node: Node, where: str) -> None:
    """YAML reads [2500, 10,000] as 2500, 10 and 0, without complaint."""
    children = _children(node)
    for left, right in pairwise(children):
        adjacent = right.start_mark.index == left.end_mark.index + 1
        if adjacent and isinstance(left, ScalarNode) and isinstance(right, ScalarNode):
            typed = f"{left.value},{right.value}"
            if re.fullmatch(r"[1-9]\d{0,2},0\d\d", typed):
                raise InputError(f"{where}: a comma cuts {typed} in two; write numbers without one")
    for child in children:
        _check_thousands(child, where)


def _children(node: Node) -> list[Node]:
    if isinstance(node, MappingNode):
        return list(chain(*node.value))
    return node.value if isinstance(node, SequenceNode) else []
