"""The ways to say no: to a user's input, to a run, and to one fit."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the field and the mend."""


class RunError(RuntimeError):
    """A run cannot go on, through no fault of its input. What it has stored is kept."""


class Skip(Exception):
    """Raised to decline a fit. Its row gets the status ``skipped``, with this reason."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no `kind`, and offer the nearest name and all the others."""
    names = sorted(known)
    nearest = get_close_matches(str(name).lower(), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {kind} {name!r}.{hint} Choose from: {', '.join(names) or '(none)'}"
