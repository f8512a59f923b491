"""The regressions of both traits on all the instruments: one pass that every method shares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from simkit.methods.estimate import Estimate, doubts
from simkit.methods.individuals.algebra import NEGLIGIBLE, Cholesky
from simkit.methods.individuals.regressors import Regressors
from simkit.support.arrays import Flags, Floats, Integers, Names
from simkit.support.errors import Skip
from simkit.views import Individuals

MAX_INSTRUMENTS = 2000
"""Keeps the instruments × instruments matrices of any one method under 500 MB."""
MAX_INSTRUMENTS_ITERATIVE = 1000
"""The same, for the methods that build new matrices at every step."""


def at(matrix: Floats, effect: Any) -> Any:
    """What a 2 × 2 matrix of products of (outcome, exposure) gives for y − effect × x."""
    return matrix[0, 0] - 2 * effect * matrix[0, 1] + effect**2 * matrix[1, 1]


@dataclass(frozen=True)
class ReducedForm:
    """With Z the centred dosages and Y the centred (outcome, exposure), in that order."""

    regressors: Regressors
    names: Names
    traits: Floats
    """Y', 2 × people."""
    gram: Floats
    """Z'Z."""
    factor: Cholesky
    products: Floats
    """Z'Y."""
    slopes: Floats
    """The joint coefficients, (Z'Z)⁻¹ Z'Y."""
    total: Floats
    """Y'Y."""
    explained: Floats
    """The part of Y'Y that Z explains."""

    @property
    def n(self) -> int:
        return self.traits.shape[1]

    @property
    def k(self) -> int:
        return len(self.gram)

    @property
    def df(self) -> int:
        return self.n - self.k - 1

    @cached_property
    def noise(self) -> Floats:
        """The covariance of the residuals."""
        return (self.total - self.explained) / self.df

    @property
    def first_stage_f(self) -> float:
        return self.explained[1, 1] / (self.k * self.noise[1, 1])

    @cached_property
    def residuals(self) -> Floats:
        return self.traits - [self.regressors.combine(slopes) for slopes in self.slopes.T]

    @cached_property
    def inverse(self) -> Floats:
        """(Z'Z)⁻¹."""
        return self.factor.solve(np.eye(self.k))

    def regress(self, values: Floats) -> Floats:
        """The least-squares coefficients of `values` on [1, Z]."""
        products = self.regressors.products(values)
        return np.append(products[0] / self.n, self.factor.solve(products[1:]))

    def tsls_weights(self, valid: Integers) -> tuple[Floats, float]:
        """The weights of the `valid` slopes, and TSLS with the other instruments as covariates."""
        slopes = self.slopes[valid]
        weights = Cholesky(self.inverse[np.ix_(valid, valid)]).solve(slopes[:, 1])
        outcome, exposure = weights @ slopes
        return weights, outcome / exposure

    def listed(self, chosen: Flags | Integers) -> str:
        return " ".join(map(str, self.names[chosen]))

    def report(
        self,
        estimate: float,
        se: float | None,
        *,
        unidentified: str = "",
        converged: bool | None = None,
        **extra: Any,
    ) -> Estimate:
        """A fit with its doubts. `unidentified` is the reason to think it so, if there is one."""
        least_squares_variance = np.linalg.det(self.noise) / (self.noise[1, 1] * self.total[1, 1])
        if se is not None and se**2 < 1e-6 * least_squares_variance:
            raise Skip("fits the data exactly, which leaves no standard error")
        if converged is not None:
            extra["converged"] = converged
        dropped = self.regressors.dosages.shape[0] - self.k
        message = doubts(
            f"weakly identified: {unidentified}" if unidentified else "",
            "" if converged or converged is None else "did not converge",
            f"dropped {dropped} monomorphic or collinear instrument(s)" if dropped else "",
        )
        return Estimate(
            float(estimate),
            None if se is None else float(se),
            message=message,
            identified=not unidentified,
            n_dropped=dropped,
            **extra,
        )


def reduced_form(data: Individuals, limit: int = MAX_INSTRUMENTS) -> ReducedForm:
    """The view's shared pass, for a method that takes up to `limit` instruments."""
    if data.n_instruments > limit:
        raise Skip(
            f"takes at most {limit:,} instruments, and has {data.n_instruments:,}: "
            "lower p_threshold or r2"
        )
    return data.shared(_first_pass)


def _first_pass(data: Individuals) -> ReducedForm:
    n = len(data.exposure)
    if not n:
        raise Skip("needs people who are in both studies, and there are none")
    _require_people(n, 1)
    traits = np.array([_centred(data.outcome, "outcome"), _centred(data.exposure, "exposure")])
    regressors, gram = _independent_columns(data.dosages)
    _require_people(n, len(gram))

    factor = Cholesky(gram)
    products = np.transpose([regressors.products(trait)[1:] for trait in traits])
    slopes = factor.solve(products)
    total = np.array([[first @ second for second in traits] for first in traits])
    explained = products.T @ slopes
    if explained[1, 1] <= NEGLIGIBLE**2 * total[1, 1]:
        raise Skip("the instruments explain none of the exposure")
    spread = np.sqrt(total.diagonal())
    if np.linalg.det((total - explained) / np.outer(spread, spread)) <= NEGLIGIBLE:
        raise Skip("one trait is an exact linear function of the dosages and the other trait")
    names = regressors.kept + 1 if data.snp is None else data.snp[regressors.kept]
    return ReducedForm(regressors, names, traits, gram, factor, products, slopes, total, explained)


def _require_people(n: int, k: int) -> None:
    if n <= k + 2:
        raise Skip(f"needs at least 3 more people than instruments, and has {n} people")


def _centred(trait: Floats, name: str) -> Floats:
    if not np.isfinite(trait).all():
        raise Skip(f"the {name} has missing or infinite values")
    if trait.min() == trait.max():
        raise Skip(f"the {name} is the same for everyone")
    return trait - trait.mean()


def _independent_columns(dosages: Floats) -> tuple[Regressors, Floats]:
    """The instruments that vary and repeat no others, and their centred Gram matrix."""
    n, everything = len(dosages), Regressors.uncentred(dosages)
    sums = everything.gram()
    means, gram = sums[0, 1:] / n, sums[1:, 1:]
    if not np.isfinite(means).all():
        raise Skip("the dosages have missing or infinite values")
    gram -= n * np.outer(means, means)
    varies = gram.diagonal() > NEGLIGIBLE * n * means**2
    if not varies.any():
        raise Skip("every instrument is monomorphic")
    scale = varies / np.sqrt(np.where(varies, gram.diagonal(), 1))
    kept = np.sort(Cholesky(gram * np.outer(scale, scale)).independent).astype(int)
    return Regressors(everything.dosages, kept, means[kept]), gram[kept][:, kept]
