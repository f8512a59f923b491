"""Simulate genetic studies, run causal-inference methods on them, and score the methods."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simkit.methods.contract import Method as Method
    from simkit.methods.contract import method as method
    from simkit.methods.estimate import Estimate as Estimate
    from simkit.scoring.contract import metric as metric
    from simkit.scoring.fits import Fits as Fits
    from simkit.scoring.fits import Score as Score
    from simkit.support.errors import InputError as InputError
    from simkit.support.errors import Skip as Skip
    from simkit.views import Background as Background
    from simkit.views import GenomeWide as GenomeWide
    from simkit.views import Individuals as Individuals
    from simkit.views import Instruments as Instruments
    from simkit.views import Locus as Locus
    from simkit.views import Truth as Truth

# Names load on first use, so that `simkit --help` does not wait for numpy.
_HOMES = {
    "Background": "views",
    "Estimate": "methods.estimate",
    "Fits": "scoring.fits",
    "GenomeWide": "views",
    "Individuals": "views",
    "InputError": "support.errors",
    "Instruments": "views",
    "Locus": "views",
    "Method": "methods.contract",
    "Score": "scoring.fits",
    "Skip": "support.errors",
    "Truth": "views",
    "method": "methods.contract",
    "metric": "scoring.contract",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simkit' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"simkit.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
