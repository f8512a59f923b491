"""MR-Egger regression."""

from math import sqrt

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.instruments.ivw import through_origin, whitened
from simkit.support.errors import Skip
from simkit.views import Instruments


@method(
    "egger",
    min_instruments=3,
    citation="Bowden, Davey Smith and Burgess (2015), Int J Epidemiol 44:512",
)
def egger(data: Instruments) -> Estimate:
    """MR-Egger: weighted regression with an intercept for directional pleiotropy."""
    x, y = whitened(data)
    # To flip the intercept's sign is to recode each SNP for its exposure-raising allele.
    constant = np.copysign(1 / data.se_outcome, x + 0.0)
    weight = float(constant.dot(constant))
    mean_x, mean_y = float(constant.dot(x)) / weight, float(constant.dot(y)) / weight
    spread = x - mean_x * constant
    if spread.dot(spread) <= 1e-20 * weight * mean_x**2:
        raise Skip("every instrument's effect on the exposure is of the same size")
    line = through_origin(spread, y - mean_y * constant)._replace(df=len(x) - 2)
    intercept = mean_y - line.slope * mean_x
    intercept_se = line.random_se * sqrt(1 / (weight * line.se**2) + mean_x**2)
    return Estimate(
        line.slope,
        line.random_se,
        df=line.df,
        intercept=intercept,
        intercept_se=intercept_se,
        intercept_pvalue=Estimate(intercept, intercept_se, df=line.df).pvalue,
        heterogeneity=line.q,
        heterogeneity_pvalue=line.heterogeneity_pvalue(),
    )
