"""What the GENIUS pair share: their moment conditions, and the measure of their strength."""

from dataclasses import dataclass

import numpy as np

from simkit.methods.individuals.algebra import NEGLIGIBLE, Cholesky
from simkit.methods.individuals.reduced_form import reduced_form
from simkit.methods.individuals.regressors import Regressors
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Individuals

MIN_F = 2
"""The strength that Ye et al. ask for."""
MAX_INFLATION = 3
"""The robust F explodes when a few people carry an allele alone; the classical F does not."""

Direction = tuple[float, float]


class Moments:
    """The moments Z'(p − βr) and their covariance, at any β, from one pass over the people.

    With β = `centre` + `unit` × t, p − βr is a multiple of first − t × second, for two orthonormal
    vectors. A `Direction` holds the coefficients of those two, such as (1, −t). Nothing then
    depends on the traits' units, and β = ∞ is a direction like any other.
    """

    def __init__(self, regressors: Regressors, p: Floats, r: Floats) -> None:
        self.centre = float(p @ r / (r @ r))
        rest = p - self.centre * r
        if rest @ rest <= NEGLIGIBLE**2 * (p @ p):
            raise Skip("the traits' residuals take too few values to give a standard error")
        self.unit = float(np.linalg.norm(rest) / np.linalg.norm(r))
        first, second = rest / np.linalg.norm(rest), r / np.linalg.norm(r)
        self.sums = np.array([regressors.products(first)[1:], regressors.products(second)[1:]])
        if self.sums[1] @ self.sums[1] <= NEGLIGIBLE**2:
            raise Skip("the exposure's variance is exactly the same at every dosage")
        grams = regressors.grams(first**2, first * second, second**2)
        self._grams = grams[:, 1:, 1:].reshape(3, -1)

    def effect(self, t: float) -> float:
        return self.centre + self.unit * t

    def covariance(self, one: Direction, other: Direction) -> Floats:
        """The uncentred covariance between the moments in two directions."""
        (a, b), (c, d) = one, other
        return np.dot((a * c, a * d + b * c, b * d), self._grams).reshape(self.sums.shape[1], -1)


@dataclass(frozen=True)
class Strength:
    """How far the exposure's variance depends on the dosages, which is what identifies β."""

    f_statistic: float
    doubt: str


def strength(data: Individuals) -> Strength:
    """The robust F statistic of the exposure's squared residual on the dosages."""
    form = reduced_form(data)
    squares = form.residuals[1] ** 2
    coefficients = form.regress(squares)
    errors = squares - form.regressors.predict(coefficients)
    if errors @ errors <= NEGLIGIBLE**2 * (squares @ squares):
        raise Skip("the exposure's residuals take too few values to give a standard error")
    products = form.gram @ coefficients[1:]
    covariance = form.regressors.grams(errors**2)[0, 1:, 1:]
    robust = products @ Cholesky(covariance).solve(products) / form.k
    classical = products @ coefficients[1:] / form.k / (errors @ errors / form.df)
    doubt = ""
    if robust <= MIN_F:
        doubt = f"the exposure's variance hardly depends on the dosages (F = {robust:.2f} ≤ 2)"
    elif classical <= MIN_F and robust > MAX_INFLATION * classical:
        doubt = f"F = {robust:.3g} rests on very few people (the classical F is {classical:.2f})"
    return Strength(float(robust), doubt)
