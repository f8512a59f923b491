"""Simulate genetic studies, run causal-inference methods on them, and score the methods."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simkit.designs.contract import design as design
    from simkit.designs.mr import Effects as Effects
    from simkit.designs.mr import MRDesign as MRDesign
    from simkit.methods.contract import Method as Method
    from simkit.methods.contract import method as method
    from simkit.methods.estimate import Estimate as Estimate
    from simkit.results.folder import load as load
    from simkit.results.run import Run as Run
    from simkit.scoring.contract import metric as metric
    from simkit.scoring.fits import Fits as Fits
    from simkit.scoring.fits import Score as Score
    from simkit.support.errors import InputError as InputError
    from simkit.support.errors import Skip as Skip
    from simkit.tasks.check import check_method as check_method
    from simkit.tasks.figures import reproduce as reproduce
    from simkit.tasks.fit import fit as fit
    from simkit.tasks.run import run as run
    from simkit.tasks.simulate import simulate as simulate
    from simkit.views import Background as Background
    from simkit.views import GenomeWide as GenomeWide
    from simkit.views import Individuals as Individuals
    from simkit.views import Instruments as Instruments
    from simkit.views import Locus as Locus
    from simkit.views import Truth as Truth

# Names load on first use, so that `simkit --help` does not wait for numpy.
_HOMES = {
    "design": "designs.contract",
    "Effects": "designs.mr",
    "MRDesign": "designs.mr",
    "Method": "methods.contract",
    "method": "methods.contract",
    "Estimate": "methods.estimate",
    "load": "results.folder",
    "Run": "results.run",
    "metric": "scoring.contract",
    "Fits": "scoring.fits",
    "Score": "scoring.fits",
    "InputError": "support.errors",
    "Skip": "support.errors",
    "check_method": "tasks.check",
    "reproduce": "tasks.figures",
    "fit": "tasks.fit",
    "run": "tasks.run",
    "simulate": "tasks.simulate",
    "Background": "views",
    "GenomeWide": "views",
    "Individuals": "views",
    "Instruments": "views",
    "Locus": "views",
    "Truth": "views",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("mr-simkit")
    if name not in _HOMES:
        raise AttributeError(f"module 'simkit' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"simkit.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
