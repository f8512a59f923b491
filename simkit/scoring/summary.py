"""The table of every metric for every setting and method."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from simkit.results.manifest import Manifest
from simkit.scoring.contract import Metric, builtin_metrics
from simkit.scoring.fits import Fits, Score, all_fits
from simkit.support.errors import InputError

ORDER = (
    *("type1_error", "power", "power_adjusted", "auprc", "bias", "median_bias", "empirical_se"),
    *("model_se", "rmse", "coverage", "ci_width", "lambda_gc", "seconds"),
)
COLUMNS = ["setting", "method", "metric", "value", "mcse", "n_used", "n_failed", "oracle"]


def summarise(
    results: pd.DataFrame, manifest: Manifest, extra_metrics: Iterable[Metric] = ()
) -> pd.DataFrame:
    """Score a table of results.

    Returns
    -------
    pandas.DataFrame
        A row for each setting, method and metric that applies: `setting`, the varied parameters,
        `method`, `metric`, `value`, `mcse` (its Monte Carlo SE), `n_used` (the replicates behind
        it), `n_failed` (those with no answer) and `oracle` (the method was told the truth).
    """
    metrics = {name: builtin_metrics()[name] for name in ORDER} | builtin_metrics()
    metrics |= {extra.name: extra for extra in extra_metrics}
    answers = results["status"] == "ok"

    @cache
    def givers(column: str) -> set[str]:
        given = answers & results[column].notna() if column in results else answers & False
        return set(results["method"][given].unique())

    def gives(label: str, column: str) -> bool:
        # A method that never answered keeps its rows, to show that it failed.
        return label in givers(column) or (column in results and label not in givers("status"))

    rows, first_rows = [], []
    for fits in all_fits(results, manifest):
        label = fits.method.label
        for metric in metrics.values():
            if all(gives(label, column) for column in metric.needs) and (row := _row(metric, fits)):
                rows.append((fits.setting, label, metric.name, *row, fits.method.oracle))
                first_rows.append(fits.rows[0])
    summary = pd.DataFrame(rows, columns=COLUMNS).astype(
        {"value": float, "mcse": float, "n_used": int, "n_failed": int, "oracle": bool}
    )
    varied = results[[name for name in manifest.varied if name in results]].iloc[first_rows]
    parts = summary[["setting"]], varied.reset_index(drop=True), summary[COLUMNS[1:]]
    return pd.concat(parts, axis=1)


def _row(metric: Metric, fits: Fits) -> tuple[float, float, int | None, int] | None:
    scope = metric.in_scope(fits)
    score: Score | None = None
    try:
        if scope and metric.applies(fits):
            with np.errstate(all="ignore"):
                score = metric.score(scope)
    except Exception as error:
        raise InputError(
            f"metric {metric.name} failed on method {fits.method.label} in setting {fits.setting}: "
            f"{type(error).__name__}: {error}"
        ) from error
    if score is None:
        return None
    if (failed := score.n_failed) is None:
        failed = len(scope.replicates) - len(metric.answered(scope).replicates)
    return score.value, score.mcse, score.n_used, failed
