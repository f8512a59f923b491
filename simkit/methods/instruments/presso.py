"""MR-PRESSO: IVW without the instruments that a residual test rejects."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.special import ndtr

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.instruments.effects import Draws, Effects, batches, canonical, require_effects
from simkit.methods.instruments.ivw import through_origin
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Instruments


@method("presso", min_instruments=4, citation="Verbanck et al. (2018), Nature Genetics 50:693")
def presso(
    data: Instruments,
    *,
    rng: np.random.Generator,
    draws: Draws = 1000,
    level: Annotated[float, Field(gt=0, lt=1)] = 0.05,
    outlier_test: Literal["exact", "simulated"] = "exact",
) -> Estimate:
    """MR-PRESSO: a global test for pleiotropy, then IVW without the outliers.

    Parameters
    ----------
    draws
        How many tables the global test simulates.
    level
        The level of the global test, and of the outlier tests after Bonferroni's correction.
    outlier_test
        The outliers' p-values are exact, or shares of `draws` draws as in the authors' package.
    """
    require_effects(data, at_least=2)
    x, y, sx, sy = data.shared(canonical)
    x, y, sx, count = x / sy, y / sy, sx / sy, len(x)
    slopes = _slopes_without_each(x, y)
    residual = y - slopes * x
    rss = float(residual @ residual)

    valid, larger = Effects(x, slopes * x, sx, np.ones(count)), 0
    for batch in batches(draws, count):
        new_x, new_y = valid.redraw(rng, batch.stop - batch.start)
        new_y -= _slopes_without_each(new_x, new_y) * new_x
        larger += int(np.count_nonzero(np.vecdot(new_y, new_y) > rss))

    kept, message = np.ones(count, dtype=bool), ""
    if larger / draws < level:
        pvalues = 2 * ndtr(-np.abs(residual) / np.hypot(1, slopes * sx))
        if outlier_test == "simulated":
            pvalues = rng.binomial(draws, pvalues) / draws
        kept = count * pvalues > level
    n_outliers = count - int(kept.sum())
    if count - n_outliers < 2:
        kept[:] = True
        message = f"{n_outliers} of {count} instruments are outliers, so this is IVW on all"
    line = through_origin(x[kept], y[kept])
    if line.dispersion < 1e-10:
        raise Skip("the instruments lie exactly on a line, which leaves no residual for the SE")
    return Estimate(
        line.slope,
        line.se * line.dispersion,
        df=line.df,
        message=message,
        identified=not message,
        rss=rss,
        global_pvalue=larger / draws,
        n_invalid=n_outliers,
    )


def _slopes_without_each(x: Floats, y: Floats) -> Floats:
    """The leave-one-out slopes of whitened effects, along the last axis."""
    return (np.vecdot(x, y)[..., None] - x * y) / (np.vecdot(x, x)[..., None] - x * x)
