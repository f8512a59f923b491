"""The views as R data frames, with the columns of the files that `simkit fit` reads."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from simkit.engines.two_sample import HARMONISED
from simkit.support.arrays import Flags
from simkit.support.errors import Skip
from simkit.views import Background, GenomeWide, Individuals, Instruments, Locus, Truth, View
from simkit.views.associations import Associations
from simkit.views.locus import numbered

Columns = dict[str, Any]
"""The first has an entry for each row; R repeats a later one that has a single value."""

# With these, TwoSampleMR's functions take the frame as it is.
ONE_PAIR = {
    "exposure": "exposure",
    "outcome": "outcome",
    "id.exposure": "exposure",
    "id.outcome": "outcome",
    "mr_keep": True,
}


def _effects(data: Associations) -> Columns:
    held = {"snp": numbered("snp", len(data))} if data.snp is None else {}
    # What instruments are selected on is given as pval.exposure, whichever sample it is from.
    held |= {key: column for key, column in data.columns.items() if key != "pvalue_selection"}
    return {name: held[key] for key, name in HARMONISED.items() if key in held} | {
        "pval.exposure": data.pvalue_exposure,
        "pval.outcome": 2 * ndtr(-np.abs(data.z_outcome)),
    }


def _instruments(data: Instruments) -> Columns:
    threshold = data.adjusted_threshold or data.p_threshold
    return _effects(data) | ({"Threshold": threshold} if threshold else {}) | ONE_PAIR


def _are_instruments(data: GenomeWide) -> Flags:
    if data.snp is None:
        raise Skip("needs the SNPs' names: give them in a column 'SNP'")
    return pd.Index(data.snp, dtype=object).isin(data.instruments.snp)


def _individuals(data: Individuals) -> Columns:
    names = numbered("snp", data.n_instruments) if data.snp is None else data.snp
    dosages = dict(zip(names, data.dosages.T, strict=True))
    return {"exposure": data.exposure, "outcome": data.outcome} | dosages


def _locus(data: Locus) -> Columns:
    return {"SNP": data.snp, "z": data.z_gwas} | dict(zip(data.genes, data.z_eqtl.T, strict=True))


def _matrices(background: Background | None) -> dict[str, Any]:
    return {"C": background.C, "Omega": background.Omega} if background else {}


def truth_list(truth: Truth) -> dict[str, Any]:
    return {"effect": truth.effect} | _matrices(truth.background)


FRAMES: dict[type[View], Callable[[Any], Columns]] = {
    Instruments: _instruments,
    GenomeWide: _effects,
    Individuals: _individuals,
    Locus: _locus,
}

ON_DEMAND: dict[type[View], dict[str, Callable[[Any], Any]]] = {
    Instruments: {
        "background": lambda data: _matrices(data.background),
        "ld": lambda data: data.ld,
    },
    GenomeWide: {
        "background": lambda data: _matrices(data.background),
        "instruments": _are_instruments,
        "chromosome": lambda data: data.chromosome,
        "position": lambda data: data.position,
    },
    Individuals: {},
    Locus: {
        "ld": lambda data: data.block.ld,
        "trait": lambda data: data.trait,
        "expression": lambda data: data.expression,
    },
}
"""What is worked out only for a function that has an argument of this name."""
