"""Replicates straight from an engine, without the runner."""

import numpy as np

from simkit.engines.contract import Cell, builtin_engines
from simkit.scenario.genotypes import Genotypes
from simkit.support.selection import Selection

SMALL = {"n_exposure": 5000, "n_outcome": 5000, "n_overlap": 2500}


def replicates(design, count, *, engine="individual", genotypes="small"):
    made = builtin_engines()[engine](Genotypes.model_validate(genotypes))
    made.check(design)
    return made.simulate([Cell(design, replicate, 1) for replicate in range(count)])


def fitted(method, replicate, p_threshold=5e-6, **options):
    return method(replicate.view(method.view, Selection(p_threshold=p_threshold)), **options)


def assert_mean(values, expected, *, slack=0.0):
    """The mean over replicates is within four Monte Carlo SEs, and any stated slack."""
    values = np.asarray(values, float)
    mean, mcse = values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))
    assert np.all(np.abs(mean - expected) <= 4 * mcse + slack), f"{mean} ± {mcse}, not {expected}"
