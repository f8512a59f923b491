"""The arguments that the Python calls share. Each takes the command line's spelling too."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from simkit.scenario.overrides import parse_assignments
from simkit.support.models import Listed


def split_names(given: Any) -> Any:
    """``"ivw, egger"`` as a list."""
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return given


def _assigned(given: Any) -> Any:
    words = [given] if isinstance(given, str) else given
    typed = isinstance(words, list | tuple) and all(isinstance(word, str) for word in words)
    return parse_assignments(words, option="") if typed else given


def _fraction(given: Any) -> Any:
    return "/".join(map(str, given)) if isinstance(given, list | tuple) else given


Named = str | Callable[..., Any]
"""A method's name, or its decorated function."""
Methods = Annotated[Sequence[Named], Listed, BeforeValidator(split_names)]
Entries = Annotated[Sequence[Named | Mapping[str, Any]], Listed, BeforeValidator(split_names)]
"""Methods, or entries as in a scenario's `methods`."""
Files = Annotated[Sequence[str | Path], Listed]
Values = Annotated[Mapping[str, Any], BeforeValidator(_assigned)]
"""A mapping, or ``KEY=VALUE`` words."""
Source = str | Path | Mapping[str, Any]
"""A name, a file, or the keys that the file would hold."""
Panel = Source | list[str | Path]
"""What a scenario's `genotypes` takes."""
Part = Annotated[str, BeforeValidator(_fraction)]
"""``"I/N"``, or the pair (I, N)."""
