"""P-values against uniform ones."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.special import betaincinv

from simkit.figures.contract import Panel, Plan, for_each_setting
from simkit.figures.source import Source, Sources
from simkit.figures.style import GUIDE, Styles
from simkit.scoring.contract import SCOPES
from simkit.scoring.detection import SMALLEST_P

MOST_POINTS = 100


class QQ(Panel):
    """A quantile-quantile plot of −log10 p, with a pointwise 95% band."""

    name = "qq"
    key = (
        "The grey band holds 95% of independent uniform p-values at each rank. Above a dotted "
        "line the axis is logarithmic, and p-values below 1e-300 are drawn at 300."
    )
    truth: Literal["null", "causal", "all"] = "null"
    """Which rows' p-values to show."""

    @classmethod
    def for_run(cls, source: Source) -> Iterator[Plan]:
        # The only nulls of real data are negative controls, which have their own figure.
        settings = source.settings_with("type1_error") if source.run.manifest.simulated else []
        title = "P-values under the null"
        yield from for_each_setting(cls(), settings, id="qq", title=title)

    def numbers(self, sources: Sources) -> pd.DataFrame:
        pooled: dict[str, list[np.ndarray]] = {}
        for fits in self.fits(sources):
            pvalues = fits.pvalue[fits["ok"] & SCOPES[self.truth](fits)]
            pooled.setdefault(self.shown(fits.method.label), []).append(pvalues)
        curves = [_curve(label, np.concatenate(parts)) for label, parts in pooled.items()]
        return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()

    def draw(self, axes: Axes, numbers: pd.DataFrame, styles: Styles) -> None:
        longest = numbers[numbers["n"] == numbers["n"].max()].drop_duplicates("rank")
        n, rank, expected = longest["n"], longest["rank"], longest["expected"]
        low, high = (-np.log10(betaincinv(rank, n - rank + 1, q)) for q in (0.975, 0.025))
        axes.fill_between(expected, low, high, color="0.88", linewidth=0, zorder=0)
        axes.plot([0, expected.max()], [0, expected.max()], **GUIDE)
        for label, curve in numbers.groupby("method", sort=False):
            points = curve["expected"].to_numpy(), curve["observed"].to_numpy()
            axes.plot(*points, linewidth=0.5, markersize=2.5, markeredgewidth=0.3, **styles[label])
        axes.set(xlabel="Expected −log₁₀ p", ylabel="Observed −log₁₀ p", xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 5, 10]))

    @classmethod
    def align(cls, drawn: Sequence[tuple[Axes, pd.DataFrame]]) -> None:
        n = max(numbers["n"].max() for _, numbers in drawn)
        band = -np.log10(betaincinv(1, n, 0.025))
        top = max(band, *(numbers["observed"].max() for _, numbers in drawn))
        for axes, _ in drawn:
            _scale(axes, int(np.ceil(band)), top)


def _curve(label: str, pvalues: np.ndarray) -> pd.DataFrame:
    pvalues = np.sort(pvalues[~np.isnan(pvalues)])
    n = len(pvalues)
    rank = np.arange(1, n + 1)
    if n > MOST_POINTS:  # Evenly along the axis, which keeps every point of the tail.
        rank = np.unique(np.geomspace(1, n, MOST_POINTS).round().astype(int))
    observed = -np.log10(np.maximum(pvalues[rank - 1], SMALLEST_P))
    expected = -np.log10(rank / (n + 1))
    return pd.DataFrame(
        {"method": label, "n": n, "rank": rank, "expected": expected, "observed": observed}
    )


def _scale(axes: Axes, knee: int, top: float) -> None:
    """Keep the band readable beside p-values that are hundreds of powers of ten beyond it."""
    if top <= 2.5 * knee:
        axes.set_ylim(0, 1.05 * top)
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        return
    steps = (10, 30, 100, 300) if top > 10 * knee else (5, 10, 20, 50, 100)
    # The axis ends at a tick, without which the highest points could not be read.
    top = next((step for step in steps if step >= top), top)
    decades = np.log10(top / knee)
    axes.set_yscale("symlog", linthresh=knee, linscale=decades)
    axes.set_ylim(0, top * 10 ** (0.06 * decades + 0.02))
    axes.axhline(knee, color="0.6", linewidth=0.5, linestyle=":", zorder=0)
    ticks = [*range(0, knee + 1, 1 + knee // 6), *(s for s in steps if 1.5 * knee < s <= top)]
    axes.set_yticks(ticks, [str(tick) for tick in ticks])
    axes.minorticks_off()
