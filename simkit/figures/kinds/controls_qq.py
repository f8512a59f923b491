"""The p-values of negative controls against uniform ones."""

from collections.abc import Iterator

import pandas as pd

from simkit.figures.contract import Plan, for_each_setting
from simkit.figures.kinds.qq import QQ
from simkit.figures.pair_panel import threshold
from simkit.figures.source import Source, Sources
from simkit.scoring.fits import Fits


class ControlsQQ(QQ):
    """A QQ plot of the pairs whose outcome is a negative control."""

    name = "controls-qq"
    key = f"{QQ.key} Pairs that share a trait are not independent."

    p_threshold: float | None = None
    """Shows only the methods that select at this threshold, each under its registered name."""

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        if source.run.many_traits and source.run.results["negative_control"].any():
            words = {"id": "negative-controls", "title": "P-values of the negative controls"}
            yield from for_each_setting(cls(), source.settings({}), **words)

    def fits(self, sources: Sources) -> list[Fits]:
        found = [fits.where(fits["negative_control"] == 1) for fits in super().fits(sources)]
        return [fits for fits in found if fits and self.p_threshold in (None, threshold(fits))]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        numbers = super().numbers(sources)
        names = {self.shown(fits.method.label): fits.method.name for fits in self.fits(sources)}
        renamed = self.p_threshold and len(numbers) and len(set(names.values())) == len(names)
        return numbers.assign(method=numbers["method"].map(names)) if renamed else numbers
