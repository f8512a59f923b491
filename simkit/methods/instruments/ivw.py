"""Inverse-variance weighting: the regression through the origin that other methods build on."""

from math import sqrt
from typing import NamedTuple

from scipy.special import chdtrc

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Instruments


class Line(NamedTuple):
    """A fitted slope, its fixed-effect SE, and Cochran's Q with its degrees of freedom."""

    slope: float
    se: float
    q: float
    df: int

    @property
    def dispersion(self) -> float:
        """The residual SD, which is 1 without heterogeneity."""
        return sqrt(self.q / self.df)

    @property
    def random_se(self) -> float:
        return self.se * max(1.0, self.dispersion)

    def heterogeneity_pvalue(self) -> float:
        return chdtrc(float(self.df), self.q)


def whitened(data: Instruments) -> tuple[Floats, Floats]:
    """Both effects over the outcome's SE, which makes weighted least squares ordinary."""
    return data.beta_exposure / data.se_outcome, data.beta_outcome / data.se_outcome


def through_origin(x: Floats, y: Floats) -> Line:
    """Least squares on whitened effects."""
    information = float(x.dot(x))
    if not information:
        raise Skip("every instrument's effect on the exposure is 0")
    slope = float(x.dot(y)) / information
    residual = y - slope * x
    return Line(slope, information**-0.5, float(residual.dot(residual)), len(x) - 1)


def _estimate(line: Line, se: float) -> Estimate:
    return Estimate(
        line.slope, se, heterogeneity=line.q, heterogeneity_pvalue=line.heterogeneity_pvalue()
    )


@method(
    "ivw",
    min_instruments=2,
    citation="Burgess, Butterworth and Thompson (2013), Genetic Epidemiology 37:658",
)
def ivw(data: Instruments) -> Estimate:
    """Inverse-variance weighting, with fixed effects."""
    line = through_origin(*whitened(data))
    return _estimate(line, line.se)


@method(
    "ivw-random",
    min_instruments=2,
    citation="Bowden et al. (2017), Statistics in Medicine 36:1783",
)
def ivw_random(data: Instruments) -> Estimate:
    """Inverse-variance weighting, with multiplicative random effects."""
    line = through_origin(*whitened(data))
    return _estimate(line, line.random_se)
