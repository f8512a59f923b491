"""The one door for methods, built-in or not."""

import inspect
import linecache
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, SupportsIndex

from simkit.methods.estimate import Estimate
from simkit.support.discovery import defined_in, discover
from simkit.support.errors import InputError, Skip, unknown
from simkit.support.models import checked
from simkit.support.selection import Selection
from simkit.views import View

PROVIDED = ("rng", "truth")
"""Keyword arguments that come from simkit, and not from the scenario."""
EXCUSABLE = ("row order", "allele coding", "calibration")
"""The conformance checks from which a method may declare an exception."""
PLUGIN_MODULE = "simkit_plugin_"
"""How the modules of plugin files are named."""

decorated: list["Method"] = []
"""The methods that users' code has made in this process, oldest first."""


@dataclass(frozen=True, eq=False)
class Method:
    """A decorated function and what it declares. Call it as you would the function."""

    name: str
    function: Callable[..., Estimate]
    view: type[View]
    keywords: Mapping[str, inspect.Parameter]
    min_instruments: int
    instruments: Selection
    real_instruments: Selection
    citation: str
    estimand: str
    one_sided: bool
    oracle: bool
    exceptions: Mapping[str, str]
    any_options: bool
    """Whether it takes options that it does not name, as with ``**options``."""
    home: str
    """The module that decorated it."""
    script: tuple[str, list[str]] = field(repr=False)
    """The name and lines of its file or cell, which a function loses on its way to a worker."""

    def __call__(self, data: Any, /, **options: Any) -> Estimate:
        if self.min_instruments and data.n_instruments < self.min_instruments:
            raise Skip(
                f"needs at least {self.min_instruments} instruments, and has {data.n_instruments}"
            )
        return self.function(data, **options)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """One that a module defines reaches workers by name, and so keeps its compiled code."""
        module = sys.modules.get(self.home)
        if module and self.home != "__main__" and _methods_of(module).get(self.name) is self:
            return _defined, (self.home, self.name)
        return super().__reduce_ex__(protocol)

    @property
    def options(self) -> dict[str, inspect.Parameter]:
        """The keyword arguments that a scenario may set."""
        return {name: value for name, value in self.keywords.items() if name not in PROVIDED}

    def takes(self, option: str) -> bool:
        return option in self.options or (self.any_options and option not in PROVIDED)

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]


def method(
    name: str,
    *,
    min_instruments: int | None = None,
    instruments: Mapping[str, float] | None = None,
    real_instruments: Mapping[str, float] | None = None,
    citation: str = "",
    estimand: str = "effect",
    one_sided: bool = False,
    oracle: bool = False,
    exceptions: Mapping[str, str] | None = None,
) -> Callable[[Callable[..., Estimate]], Method]:
    """Make a function a method.

    The annotation of its first argument names the view that it needs: `Instruments`,
    `GenomeWide`, `Individuals` or `Locus`. Its other arguments are options, which a scenario may
    set; one named ``rng`` receives a seeded ``numpy.random.Generator``. It returns an `Estimate`,
    or raises `Skip` to decline.

    Parameters
    ----------
    name
        What scenarios call it.
    min_instruments
        With fewer the fit is skipped. By default 1, or 0 for `GenomeWide` and `Locus`.
    instruments
        The method's own default `p_threshold`, `r2` or `window_kb`.
    real_instruments
        The same for real GWAS, where they differ.
    citation
        The paper that defines the method.
    estimand
        Anything but ``"effect"`` keeps the estimate out of bias, RMSE and coverage.
    one_sided
        Whether the p-value is one-sided, and so has no genomic inflation factor.
    oracle
        Whether the function is given the replicate's `Truth`, as ``truth``. Tables say so.
    exceptions
        Conformance checks that the method cannot pass by its nature, each with the reason:
        ``"row order"``, ``"allele coding"`` or ``"calibration"``.
    """
    if not isinstance(name, str) or not name:
        raise InputError('simkit.method needs a name: write @simkit.method("my-method")')
    if name != name.strip() or "," in name or not name.isprintable():
        raise InputError(f"method {name!r}: a name has no comma, and no space at its ends")
    for check in exceptions or {}:
        if check not in EXCUSABLE:
            raise InputError(f"method {name}: exceptions: {unknown('check', check, EXCUSABLE)}")
    if min_instruments is not None and not isinstance(min_instruments, int):
        raise InputError(f"method {name}: min_instruments must be a whole number")
    own = checked(Selection, instruments or {}, where=f"method {name}: instruments")
    real = checked(Selection, real_instruments or instruments or {}, where=f"method {name}")
    caller = sys._getframe(1)
    home, file = caller.f_globals.get("__name__", "__main__"), caller.f_code.co_filename
    built_in = home.startswith("simkit.")
    # A file's names are judged with those of the other files, and workers need not look.
    if not (built_in or home.startswith(PLUGIN_MODULE)) and name in builtin_methods():
        raise InputError(f"the method name {name!r} is taken (built-in). Choose another")

    def decorate(function: Callable[..., Estimate]) -> Method:
        first, *rest = inspect.signature(function, eval_str=True).parameters.values() or [None]
        view = first and first.annotation
        if not (isinstance(view, type) and issubclass(view, View)):
            raise InputError(
                f"method {name}: annotate the first argument with the view that it needs: "
                "simkit.Instruments, simkit.GenomeWide, simkit.Individuals or simkit.Locus"
            )
        keywords = {
            each.name: each
            for each in rest
            if each and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        }
        if "truth" in keywords and not oracle:
            raise InputError(f"method {name}: to be given the truth, declare oracle=True")
        made = Method(
            name=name,
            function=function,
            view=view,
            keywords=keywords,
            min_instruments=view.min_instruments if min_instruments is None else min_instruments,
            instruments=own,
            real_instruments=real,
            citation=citation,
            estimand=estimand,
            one_sided=one_sided,
            oracle=oracle,
            exceptions=exceptions or {},
            any_options=any(each and each.kind is each.VAR_KEYWORD for each in rest),
            home=home,
            script=(file, [] if built_in else linecache.getlines(file)),
        )
        if not built_in:
            decorated.append(made)
        return made

    return decorate


def _defined(module: str, name: str) -> Method:
    return _methods_of(import_module(module))[name]


def _methods_of(module: ModuleType) -> dict[str, Method]:
    """Those that it makes whenever it is loaded. In a plugin file, two may share a variable."""
    plugin = module.__name__.startswith(PLUGIN_MODULE)
    own = {each.name: each for each in decorated if plugin and each.home == module.__name__}
    return own | defined_in(module, is_method)


def is_method(candidate: object) -> bool:
    return isinstance(candidate, Method)


@cache
def builtin_methods() -> dict[str, Method]:
    """The methods that ship with simkit, by name."""
    return discover("simkit.methods", is_method)
