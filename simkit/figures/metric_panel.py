"""What the panels that plot a metric of the summary have in common."""

from collections import defaultdict

import pandas as pd

from simkit.figures.contract import Panel
from simkit.figures.source import Sources
from simkit.scoring.evidence import overall_calibration
from simkit.scoring.fits import Z95, Fits

NAMES = {"type1_error": "Type I error", "power": "Power", "auprc": "AUPRC", "bias": "Bias"}
SHARES = ("type1_error", "power", "power_adjusted", "auprc", "coverage")
INFLATED = "Open markers: the method's type I error was inflated, so its power is overstated."


class MetricPanel(Panel):
    key = "Error bars reach 1.96 Monte Carlo SEs either way."

    metric: str = "power"
    null_scenario: str | None = None
    """For power, where methods' calibration is judged. By default the panel's own scenario."""

    @property
    def label(self) -> str:
        return NAMES.get(self.metric, self.metric)

    def scenarios(self) -> list[str]:
        return [self.null_scenario or self.scenario, self.scenario]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        summary = sources[self.scenario].run.summary
        scores = summary[(summary["metric"] == self.metric) & summary["value"].notna()]
        cells = pd.DataFrame(
            [(fits.setting, fits.method.label) for fits in self.fits(sources)],
            columns=["setting", "method"],
            dtype=object,
        )
        columns = ["setting", "method", "metric", "value", "mcse", "n_used", "n_failed"]
        numbers = cells.merge(scores[columns].astype({"setting": object, "method": object}))
        inflated = numbers["method"].isin(self._inflated(sources))
        return numbers.assign(method=numbers["method"].map(self.shown), inflated=inflated)

    def reading(self, numbers: pd.DataFrame) -> list[str]:
        return [self.key, INFLATED] if numbers["inflated"].any() else [self.key]

    def bars(self, numbers: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        """The ends of the error bars."""
        limits = (0, 1) if self.metric in SHARES else (None, None)
        margin = Z95 * numbers["mcse"]
        return (numbers["value"] - margin).clip(*limits), (numbers["value"] + margin).clip(*limits)

    def _inflated(self, sources: Sources) -> list[str]:
        """For power, the methods that are inflated in the nulls that go with these settings."""
        if self.metric != "power":
            return []
        matching = [fits.null for fits in self.fits(sources) if fits.null]
        where = {key: value for key, value in self.where.items() if key not in ("setting", "beta")}
        if self.null_scenario or not matching:
            matching = sources[self.null_scenario or self.scenario].select(where)
        nulls: dict[str, dict[str, Fits]] = defaultdict(dict)
        for fits in matching:
            nulls[fits.method.label][fits.setting] = fits
        return [
            label
            for label, each in nulls.items()
            if overall_calibration(list(each.values())) == "inflated"
        ]
