"""The checks that every method should pass, built-in or not."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import bdtrc

from simkit.methods.contract import Method
from simkit.plugins.samples import SAMPLES, Sample
from simkit.runner import fitting
from simkit.support.seeds import stream

EFFECT = 0.5
TOLERANCE = 0.01
"""The change, in SEs, that is put down to rounding and to an optimiser's stopping."""
SEEDS = 6
"""Fits that measure how much a method that draws varies by itself."""
MIN_NULLS, MAX_NULLS, NULL_SECONDS = 20, 200, 3.0
LOOSE_ALPHA = 0.075
"""A test at 0.05 fails if it rejects more than one that errs this often would, at p < 0.001."""

Row = dict[str, Any]


class Fault(Exception):
    """A check failed. The message says what to mend."""


class NotApplicable(Exception):
    """A check has nothing to say of this method."""


@dataclass(frozen=True)
class Trial:
    """A method on the samples of its view."""

    method: Method
    options: Mapping[str, Any]
    nulls: int | None = None

    def draw(self, purpose: object, effect: float = EFFECT, count: int | None = None) -> Sample:
        if count is None and self.method.min_instruments > 5:
            count = max(40, 2 * self.method.min_instruments)
        return SAMPLES[self.method.view].draw(stream("check", purpose), effect, count)

    def fit(self, sample: Sample, seed: int = 1) -> Row:
        view = sample.view(self.method.instruments)
        return fitting.fit(self.method, view, self.options, seed, sample.truth)

    def answer(self, sample: Sample, seed: int = 1) -> Row:
        if (row := self.fit(sample, seed))["status"] != "ok":
            raise Fault(_report(row))
        return row

    @cached_property
    def sample(self) -> Sample:
        return self.draw("main")

    @cached_property
    def first(self) -> Row:
        return self.fit(self.sample)

    @cached_property
    def reseeded(self) -> list[Row]:
        """Fits with other seeds; just the one if the seed makes no difference."""
        second = self.answer(self.sample, 2)
        if not _differing(self.first, second):
            return [second]
        return [self.first, second, *(self.answer(self.sample, s) for s in range(3, SEEDS + 1))]


def sane_output(trial: Trial) -> str:
    row = trial.first
    if row["status"] != "ok":
        raise Fault(f"on easy data it {_report(row)}")
    estimate, se, effect = row["estimate"], row["se"], trial.sample.truth.effect
    if np.ndim(effect):
        if np.argmax(row["score"]) or estimate[0] <= 0:
            raise Fault(
                "the one gene that raises the trait should have the highest score and a positive "
                "estimate. Return a value for each gene, in their order"
            )
        return "ranks the mediating gene first"
    if trial.method.estimand != "effect":
        return f"estimate {estimate:.3g}"
    if abs(estimate - effect) > max(0.1, 4 * (se or 0)):
        raise Fault(
            f"estimated {estimate:.3g} for a true effect of {effect}. Give the effect in the "
            "traits' own units (times standardised.to_trait_units, if you work on z/√N), or "
            "declare another estimand"
        )
    return f"estimate {estimate:.3g} for a true effect of {effect}"


def input_unchanged(trial: Trial) -> str:
    before, now = trial.draw("main").arrays, trial.sample.arrays
    if changed := [key for key in before if not np.array_equal(before[key], now[key])]:
        raise Fault(f"it changed {', '.join(changed)}, which other methods share. Use a .copy()")
    return ""


def same_result_twice(trial: Trial) -> str:
    trial.fit(trial.draw("between"))
    if changed := _differing(trial.first, trial.answer(trial.sample)):
        raise Fault(
            f"{', '.join(changed)} changed on a second fit with the same seed. Take random "
            "numbers from an argument named rng, and keep nothing from one fit to the next"
        )
    return ""


def row_order(trial: Trial) -> str:
    shuffled = trial.sample.shuffled(stream("check", "order"))
    return _unmoved(trial, shuffled, "the rows were shuffled. Sort first by a value of the data")


def allele_coding(trial: Trial) -> str:
    return _unmoved(
        trial,
        trial.sample.recoded(stream("check", "alleles")),
        "some SNPs counted their other allele. Orient each SNP first, as by the sign of its "
        "effect on the exposure",
    )


def few_instruments(trial: Trial) -> str:
    if not trial.method.view.selects:
        raise NotApplicable("a locus has no instruments")
    least = trial.method.min_instruments
    counts = sorted({0, 1, 2, 3, least, least + 1})
    rows = {count: trial.fit(trial.draw("few", count=count)) for count in counts}
    if failed := [count for count, row in rows.items() if row["status"] == "failed"]:
        raise Fault(
            f"with {failed[-1]} instruments it failed: {rows[failed[-1]]['message']}\n"
            f"Declare min_instruments of {failed[-1] + 1}, or skip such a fit with the reason"
        )
    answered = [count for count, row in rows.items() if row["status"] == "ok"]
    return f"declines fewer than {answered[0]}" if answered and answered[0] else ""


def calibration(trial: Trial) -> str:
    if trial.first["pvalue"] is None:
        raise NotApplicable("it gives no p-value")
    rows = list(_null_fits(trial))
    for row in rows:
        if row["status"] == "failed":
            raise Fault(f"with no causal effect it {_report(row)}")
    pvalues = np.ravel([row["pvalue"] for row in rows if row["status"] == "ok"])
    if not len(pvalues):
        raise Fault(f"with no causal effect it always {_report(rows[0])}")
    rejected, tests = int(np.sum(pvalues < 0.05)), len(pvalues)
    found = f"p < 0.05 in {rejected} of {tests} null tests ({rejected / tests:.0%})"
    if rejected and bdtrc(rejected - 1, tests, LOOSE_ALPHA) < 0.001:
        raise Fault(f"{found}. Its SE or p-value is too small: is se a variance, or a term short?")
    if np.all(pvalues > 0.8):
        raise Fault(f"p > 0.8 in all {tests} null tests. Its SE or p-value is far too large")
    return found


CHECKS: dict[str, Callable[[Trial], str]] = {
    "sane output": sane_output,
    "input unchanged": input_unchanged,
    "same result twice": same_result_twice,
    "row order": row_order,
    "allele coding": allele_coding,
    "few instruments": few_instruments,
    "calibration": calibration,
}


def verdicts(trial: Trial) -> Iterator[dict[str, str]]:
    """The outcome of each check. Without a first answer, the others would only say so again."""
    for name, check in CHECKS.items():
        try:
            if name in trial.method.exceptions:
                verdict, detail = "excepted", trial.method.exceptions[name]
            elif check is not sane_output and trial.first["status"] != "ok":
                verdict, detail = "not run", ""
            else:
                verdict, detail = "passed", check(trial)
        except NotApplicable as reason:
            verdict, detail = "not run", str(reason)
        except Fault as fault:
            verdict, detail = "failed", str(fault)
        yield {"method": trial.method.name, "check": name, "verdict": verdict, "detail": detail}


def _null_fits(trial: Trial) -> Iterator[Row]:
    deadline = time.monotonic() + NULL_SECONDS
    for number in range(trial.nulls or MAX_NULLS):
        if not trial.nulls and number >= MIN_NULLS and time.monotonic() > deadline:
            return
        yield trial.fit(trial.draw(("null", number), effect=0), seed=number)


def _unmoved(trial: Trial, changed: Sample, when: str) -> str:
    row, usual = trial.answer(changed), trial.reseeded
    draws = len(usual) > 1
    for name in ("estimate", "se"):
        if row[name] is None or not np.isfinite(values := [each[name] for each in usual]).all():
            continue
        scale = np.max(np.abs(row["estimate"])) / 10 if row["se"] is None else row["se"]
        # Student's t with 5 degrees of freedom passes 8 once in 2,000 times.
        noise = 8 * np.std(values, axis=0, ddof=1) if draws else 0
        before = np.mean(values, axis=0)
        excess = np.abs(row[name] - before) - noise - TOLERANCE * scale
        if np.any(excess > 0):
            old, new = (np.ravel(each)[np.argmax(excess)] for each in (before, row[name]))
            raise Fault(f"its {name} went from {old:.4g} to {new:.4g} when {when}")
    return "within Monte Carlo error" if draws else ""


def _differing(one: Row, other: Row) -> list[str]:
    def same(a: Any, b: Any) -> bool:
        numbers = all(np.asarray(each).dtype.kind == "f" for each in (a, b))
        return np.allclose(a, b, 1e-10, 0, equal_nan=True) if numbers else np.array_equal(a, b)

    return [name for name in fitting.FIELDS if not same(one.get(name), other.get(name))]


def _report(row: Row) -> str:
    return f"{row['status']}: {row['message']}\n{row.get('traceback') or ''}".rstrip()
