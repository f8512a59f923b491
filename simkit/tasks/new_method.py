"""`simkit new-method`: a plugin file that runs as it stands."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader

from simkit.methods.contract import builtin_methods
from simkit.plugins.r_methods import view_named
from simkit.support.errors import InputError, unknown

SUFFIXES = {"python": "py", "r": "R"}
R_RESERVED = ("function", "repeat", "next", "skip", "NULL", "NA", "TRUE", "FALSE", "Inf", "NaN")


def new_method(name: str, *, view: str, language: str) -> Path:
    """Write a commented method to start from, and give its path. No file is replaced.

    Parameters
    ----------
    name
        What scenarios will call it: letters, digits, ``-``, ``_`` and ``.``, a letter first.
    view
        ``Instruments``, ``GenomeWide``, ``Individuals`` or ``Locus``.
    language
        ``python`` or ``r``.
    """
    if language.lower() not in SUFFIXES:
        raise InputError(f"--language: {unknown('language', language, SUFFIXES)}")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_.-]{0,99}", name):
        raise InputError(
            f"{name!r} will not do as a name: begin with a letter, and use letters, digits, "
            "- and _, as in my-ivw"
        )
    name = re.sub(r"\.(py|R|r)$", "", name)
    if name in builtin_methods():
        raise InputError(f"the method name {name!r} is taken (built-in). Choose another")
    suffix, function = SUFFIXES[language.lower()], re.sub(r"\W", "_", name)
    if keyword.iskeyword(function) or function in (*R_RESERVED, "np") or _is_module(function):
        function += "_method"
    environment = Environment(
        loader=PackageLoader("simkit.plugins", "."), keep_trailing_newline=True, trim_blocks=True
    )
    path = Path(f"{function}.{suffix}")
    text = environment.get_template(f"method.{suffix}.jinja").render(
        name=name, function=function, file=path.name, view=view_named(view).__name__
    )
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path} exists, and is left as it is. Choose another name") from None
    return path


def _is_module(name: str) -> bool:
    """Whether a file of this name would shadow a library, in scripts that stand beside it."""
    spec = find_spec(name)
    return name in (*sys.stdlib_module_names, "simkit") or "-packages" in str(spec and spec.origin)
