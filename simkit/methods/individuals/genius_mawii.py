"""GENIUS with many weak invalid instruments, by continuously updated GMM.

The criterion has the same limit at β = ±∞, so it is searched as a periodic function of an angle,
with t = tan(angle): see `Moments`.
"""

from functools import cache
from itertools import pairwise
from math import cos, pi, sin, sqrt, tan

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.individuals.algebra import Cholesky
from simkit.methods.individuals.heteroscedasticity import Moments, strength
from simkit.methods.individuals.reduced_form import reduced_form
from simkit.views import Individuals

SCAN = np.linspace(-pi / 2, pi / 2, 65).tolist()


@method(
    "genius-mawii", citation="Ye et al. (2024), Journal of the Royal Statistical Society B 86:1045"
)
def genius_mawii(data: Individuals) -> Estimate:
    """GENIUS for many weak and invalid instruments, at the global minimum of its criterion."""
    form = reduced_form(data)
    identification = data.shared(strength)
    p, r = form.residuals * form.residuals[1]
    moments = Moments(form.regressors, p - p.mean(), r - r.mean())
    angle = _global_minimum(moments)
    best = Criterion(moments, angle)
    return form.report(
        moments.effect(tan(angle)),
        best.se() * moments.unit / cos(angle) ** 2,
        unidentified=identification.doubt,
        f_statistic=identification.f_statistic,
        j=best.j,
        j_at_zero=Criterion(moments, np.arctan(-moments.centre / moments.unit)).j,
    )


class Criterion:
    """Hansen's J = g' O⁻¹ g at one angle, with the derivatives of J / 2 in the angle."""

    def __init__(self, moments: Moments, angle: float) -> None:
        here, self.turn = (cos(angle), -sin(angle)), (-sin(angle), -cos(angle))
        self.moments = moments
        self.factor = Cholesky(moments.covariance(here, here))
        misfit, self.change = np.dot((here, self.turn), moments.sums)
        self.weights = self.factor.solve(misfit)
        self.drift = moments.covariance(here, self.turn) @ self.weights
        self.j = misfit @ self.weights
        self.slope = (self.change - self.drift) @ self.weights

    def se(self) -> float:
        """The angle's SE at a minimum, valid with many weak moments (Newey and Windmeijer 2009)."""
        score, bend = self.change - self.drift, self.change - 2 * self.drift
        spread = self.weights @ self.moments.covariance(self.turn, self.turn) @ self.weights
        curvature = bend @ self.factor.solve(bend) - spread
        return sqrt(score @ self.factor.solve(score)) / curvature if curvature > 0 else np.inf


def _global_minimum(moments: Moments) -> float:
    from scipy.optimize import brentq

    @cache
    def value_and_slope(angle: float) -> tuple[float, float]:
        criterion = Criterion(moments, angle)
        return criterion.j, criterion.slope

    def slope(angle: float) -> float:
        return value_and_slope(angle)[1]

    dips = [brentq(slope, a, b) for a, b in pairwise(SCAN) if slope(a) < 0 <= slope(b)]
    return min(dips or SCAN, key=value_and_slope)
