"""What the panels on pairs of traits have in common."""

from typing import Any, Self

import numpy as np
import pandas as pd

from simkit.figures.contract import Panel
from simkit.figures.source import Source, Sources
from simkit.scoring.fits import Fits

PAIR = ["exposure", "outcome"]
ANSWER = ["estimate", "se", "pvalue", "ci_lower", "ci_upper", "n_instruments", "truth"]


class PairPanel(Panel):
    """A panel of one setting: the first that matches."""

    def fits(self, sources: Sources) -> list[Fits]:
        first = sources[self.scenario].settings(self.where)[:1]
        return [fits for fits in super().fits(sources) if fits.setting in first]

    def parameters(self, sources: Sources) -> dict[str, Any]:
        source = sources[self.scenario]
        return source.parameters[source.settings(self.where)[0]]

    def rows(self, sources: Sources, *columns: str) -> pd.DataFrame:
        """The results, with each fit's `p_threshold`. A column that no method gave is NaN."""
        names = ["method", "p_threshold", *PAIR, *ANSWER, *columns]
        parts = [
            rows_of(fits).assign(method=self.shown(fits.method.label), p_threshold=threshold(fits))
            for fits in self.fits(sources)
        ]
        rows = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
        return rows.reindex(columns=names).astype(dict.fromkeys(["method", *PAIR], object))

    def example(self, sources: Sources, *columns: str) -> pd.DataFrame:
        """Those of the scenario's first exposure and first outcome."""
        rows, named = self.rows(sources, *columns), self.parameters(sources)
        x, y = (named[role][0] for role in ("exposures", "outcomes"))
        return rows[(rows["exposure"] == x) & (rows["outcome"] == y)]

    def titled_by_example(self, sources: Sources) -> Self:
        title = ""
        for x, y, truth in self.example(sources)[[*PAIR, "truth"]].head(1).to_numpy():
            title = f"{x} → {y}" + (f" (truth {truth:.2g})" if np.isfinite(truth) else "")
        return self.model_copy(update={"title": title})


def rows_of(fits: Fits) -> pd.DataFrame:
    return fits.columns.table.iloc[fits.rows]


def threshold(fits: Fits) -> float:
    return (fits.method.instruments or {}).get("p_threshold", np.nan)


def of_first_setting(source: Source) -> str:
    """For the caption of a run that has others."""
    first, *others = source.settings({})
    return f"Of the setting '{first}' alone." if others else ""
