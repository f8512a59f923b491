"""Methods in order: calibration first, then power or AUPRC."""

from collections import defaultdict

import numpy as np
import pandas as pd

from simkit.results.manifest import Manifest
from simkit.scoring.auprc import auprc
from simkit.scoring.contract import Metric
from simkit.scoring.detection import power, type1_error
from simkit.scoring.evidence import RISK, bounds, mean_of, overall_calibration
from simkit.scoring.fits import Fits, all_fits


def rank_methods(results: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """Rank a run's methods, with ties where its replicates cannot tell them apart.

    Methods that are not inflated come first, by their mean power (AUPRC, if there are genes) over
    the settings. Inflated ones follow, by their type I error, since their power means little.
    Where some methods rank genes without p-values, AUPRC alone decides. A method ties with the
    best of its group unless their paired difference is significant at 5%.

    Returns
    -------
    pandas.DataFrame
        A row for each method: `rank` (missing for an oracle, or with nothing to go on), `method`,
        `calibration`, `type1_error` and `type1_mcse`, `metric` with its `value` and `mcse`, and
        `oracle`.
    """
    by_method: dict[str, list[Fits]] = defaultdict(list)
    for fits in all_fits(results, manifest):
        by_method[fits.method.label].append(fits)
    merit = auprc if {"gene", "score"} <= set(results) else power
    errors = {label: over_settings(type1_error, each) for label, each in by_method.items()}
    merits = {label: over_settings(merit, each) for label, each in by_method.items()}
    states = {label: overall_calibration(each) for label, each in by_method.items()}
    oracles = {method.label for method in manifest.methods if method.oracle}
    answered = set(results["method"][results["status"] == "ok"].unique())
    ranked = [
        label
        for label in by_method
        if label in answered - oracles and not (errors[label].empty and merits[label].empty)
    ]
    by_merit_alone = merit is auprc and any(states[label] == "untested" for label in ranked)
    inflated = [label for label in ranked if states[label] == "inflated" and not by_merit_alone]
    ranks = _with_ties({label: merits[label] for label in ranked if label not in inflated}, 1)
    ranks |= _with_ties({label: -errors[label] for label in inflated}, len(ranks) + 1)

    rows = []
    for label in [*ranks, *(label for label in by_method if label not in ranks)]:
        error, found = mean_of(errors[label]), mean_of(merits[label])
        calibration = states[label], error.value, error.mcse
        score = merit.name, found.value, found.mcse
        rows.append((ranks.get(label), label, *calibration, *score, label in oracles))
    columns = ["rank", "method", "calibration", "type1_error", "type1_mcse"]
    table = pd.DataFrame(rows, columns=[*columns, "metric", "value", "mcse", "oracle"])
    return table.astype({"rank": "Int64"})


def over_settings(metric: Metric, settings: list[Fits]) -> pd.Series:
    """Each replicate's mean over the settings: they share its draws, so it stays the unit."""
    gives = any(metric.answered(fits) for fits in settings)
    parts = [metric.by_replicate(fits) for fits in settings if gives and metric.applies(fits)]
    parts = [part for part in parts if len(part)]
    return pd.concat(parts).groupby(level=0).mean() if parts else pd.Series(dtype=float)


def _with_ties(merits: dict[str, pd.Series], first: int) -> dict[str, int]:
    order = sorted(merits, key=lambda label: -np.nan_to_num(merits[label].mean(), nan=-np.inf))
    ranks: dict[str, int] = {}
    leader = None
    for place, label in enumerate(order, first):
        if leader is None or bounds(merits[leader] - merits[label], RISK / 2)[0] > 0:
            leader = label
            ranks[label] = place
        else:
            ranks[label] = ranks[leader]
    return ranks
