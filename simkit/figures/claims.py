"""A paper's claims, as checks on stored results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from simkit.figures.source import Source
from simkit.scoring.contract import Metric, builtin_metrics, metric
from simkit.scoring.detection import type1_error
from simkit.scoring.evidence import RISK, bounds, calibration, mean_of
from simkit.scoring.fits import Fits
from simkit.scoring.ranking import over_settings
from simkit.support.models import Model

FEWEST_REPLICATES = 20
"""With fewer, replicates that happen to agree would look like certainty."""
VERDICTS = {True: "reproduced", False: "not reproduced", None: "inconclusive"}


@dataclass(frozen=True)
class Finding:
    """One part of a claim. `holds` is None where the replicates cannot tell."""

    holds: bool | None
    numbers: str

    def __str__(self) -> str:
        return self.numbers + {True: "", False: " [against]", None: " [undecided]"}[self.holds]


class Claim(Model):
    """A sentence of a paper, and what must hold of each of `methods` for it to be reproduced."""

    claim: str
    section: str = ""
    check: Literal["calibrated", "inflated", "mean"]
    scenario: str | None = None
    """By default that of the figure's first panel."""
    methods: list[str]
    where: dict[str, Any] = Field(default_factory=dict)
    settings: Literal["all", "any"] = "all"
    """Whether a method must be inflated in every setting, or in one."""
    of: str | None = None
    """What is averaged: a metric that is a mean, or an expression in the results' columns."""
    minus: list[str] = Field(default_factory=list)
    """Methods to subtract, each in turn, replicate by replicate."""
    per: list[str] = Field(default_factory=list)
    """Parameters at each of whose values the claim must hold. Other settings are averaged."""
    above: float | None = None
    below: float | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.check == "mean" and (not self.of or (self.above is None) == (self.below is None)):
            raise ValueError("a check of a mean needs `of`, and either `above` or `below`")
        return self

    @property
    def criterion(self) -> str:
        if self.check != "mean":
            return f"{self.check} in {'every' if self.settings == 'all' else 'some'} setting"
        what = "paired difference in" if self.minus else "mean"
        side = f"above {self.above:g}" if self.below is None else f"below {self.below:g}"
        return f"{what} {self.of} {side}"

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The same claim about other methods, whose labels start differently."""

        def rename(label: str) -> str:
            start = next((old for old in names if label.startswith(old)), "")
            return names.get(start, "") + label.removeprefix(start)

        changes = {key: list(map(rename, getattr(self, key))) for key in ("methods", "minus")}
        return self.model_copy(update=changes)

    def judge(self, source: Source) -> tuple[str, str]:
        """The verdict, and the numbers behind it with their Monte Carlo SEs."""
        findings = list(self._means(source) if self.check == "mean" else self._levels(source))
        holds = _all([finding.holds for finding in findings])
        return VERDICTS[holds], "; ".join(map(str, findings))

    def _levels(self, source: Source) -> Iterator[Finding]:
        among = len(self.methods) * len(source.settings(self.where))
        for label in self.methods:
            nulls = source.select(self.where, [label])
            found = [self._level(fits, among) for fits in nulls]
            holds = [each.holds for each in found]
            if self.settings == "any":
                overall = True if True in holds else None if None in holds else False
            else:
                overall = _all(holds)
            numbers = ", ".join(each.numbers for each in found)
            yield Finding(overall, f"{label}: {numbers}") if found else _not_run(label)

    def _level(self, fits: Fits, among: int) -> Finding:
        score = type1_error.score(fits)
        if score is None or not score.n_used:
            return Finding(None, f"no p-values at {fits.setting}")
        state = calibration(fits, among=among)
        decided = state != "undecided" and score.n_used >= FEWEST_REPLICATES
        numbers = f"{score.value:.3f} ± {score.mcse:.3f} ({fits.setting}, n = {score.n_used})"
        return Finding(state == self.check if decided else None, numbers)

    def _means(self, source: Source) -> Iterator[Finding]:
        of = self.of or ""
        quantity = builtin_metrics().get(of) or _expression(of)
        matching = [source.parameters[name] for name in source.settings(self.where)]
        cuts = dict.fromkeys(tuple((key, each[key]) for key in self.per) for each in matching)
        parts = list(product(self.methods, self.minus or [""], cuts or [()]))
        for label, other, cut in parts:
            where = self.where | dict(cut)
            values = over_settings(quantity, source.select(where, [label]))
            if other:
                values = values - over_settings(quantity, source.select(where, [other]))
            name = f"{label} − {other}" if other else label
            at = "".join(f"{key}={value}, " for key, value in cut)
            yield self._mean(values.dropna(), name, at, among=len(parts))

    def _mean(self, values: pd.Series, name: str, at: str, among: int) -> Finding:
        if values.empty:
            return _not_run(name)
        excess = values - self.above if self.below is None else self.below - values
        holds = None
        if len(values) >= FEWEST_REPLICATES:
            # Every part must be shown to hold, but one part can refute: only that needs Bonferroni.
            if bounds(excess)[0] > 0:
                holds = True
            elif bounds(excess, RISK / among)[1] <= 0:
                holds = False
        mean = mean_of(values)
        return Finding(holds, f"{name}: {mean.value:.3f} ± {mean.mcse:.3f} ({at}n = {mean.n_used})")


def _all(parts: list[bool | None]) -> bool | None:
    return False if False in parts else None if None in parts or not parts else True


def _not_run(name: str) -> Finding:
    return Finding(None, f"{name} has no results")


def _expression(text: str) -> Metric:
    def values(fits: Fits) -> np.ndarray | None:
        try:
            return fits.columns.table.iloc[fits.rows].eval(text).to_numpy(float)
        except pd.errors.UndefinedVariableError:  # No method of this run gives the column.
            return None

    return metric(text)(values)
