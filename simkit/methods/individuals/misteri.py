"""MR-MiSTERI's Gaussian likelihood for many instruments, by Newton's method.

With X = [1, Z], the outcome has variance σ² = exp(Xη) and mean βx + δxσ² + Xθ, where δ measures
confounding. The parameters are held in one vector, as (β, δ, η, θ).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigvalsh
from scipy.linalg.lapack import dposv

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.individuals.algebra import Cholesky, descend
from simkit.methods.individuals.reduced_form import (
    MAX_INSTRUMENTS_ITERATIVE,
    ReducedForm,
    reduced_form,
)
from simkit.methods.individuals.regressors import Regressors
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Individuals

MIN_KAPPA = 10


@method(
    "misteri",
    citation="Liu et al. (2023), Biometrics, doi:10.1111/biom.13735",
    exceptions={"calibration": "is identified only if the outcome's variance depends on the SNPs"},
)
def misteri(data: Individuals) -> Estimate:
    """Maximum likelihood that allows invalid instruments if the outcome is heteroscedastic."""
    form = reduced_form(data, MAX_INSTRUMENTS_ITERATIVE)
    if form.n <= 2 * form.k + 4:
        raise Skip(f"needs more people than its {2 * form.k + 4} parameters, and has {form.n}")
    likelihood = Likelihood(form.regressors, data.exposure, data.outcome)
    start = _three_stage(form, data.exposure, data.outcome)
    best, converged = descend(likelihood.loss, likelihood.newton_step, start)

    hessian = likelihood.hessian(best)
    *_, covariance, singular = dposv(hessian, np.eye(len(best), 2))
    se, confounding_se = (np.inf, np.inf) if singular else np.sqrt(covariance.diagonal())
    kappa = _kappa(hessian, form.regressors.means)
    if singular:  # Rounding can hide the sign of the smallest eigenvalue, but not from Cholesky.
        kappa = min(kappa, 0)
    doubt = f"the outcome's variance hardly depends on the dosages (kappa = {kappa:.2g} ≤ 10)"
    return form.report(
        best[0],
        se,
        unidentified="" if kappa > MIN_KAPPA else doubt,
        converged=converged,
        confounding=best[1],
        confounding_se=confounding_se,
        kappa=kappa,
        neg_loglik=likelihood.loss(best),
        three_stage_estimate=start[0],
    )


@dataclass(frozen=True)
class Likelihood:
    """The negative log-likelihood, less its constant, and its derivatives."""

    regressors: Regressors
    exposure: Floats
    outcome: Floats

    def _variance_and_error(self, parameters: Floats) -> tuple[Floats, Floats]:
        effect, confounding = parameters[:2]
        log_variance, direct = map(self.regressors.predict, parameters[2:].reshape(2, -1))
        variance = np.exp(log_variance)
        return variance, self.outcome - (effect + confounding * variance) * self.exposure - direct

    def loss(self, parameters: Floats) -> float:
        variance, error = self._variance_and_error(parameters)
        return (np.log(variance) + error**2 / variance).sum() / 2

    def gradient(self, parameters: Floats) -> Floats:
        variance, error = self._variance_and_error(parameters)
        x, products, by_mean = self.exposure, self.regressors.products, error / variance
        by_log_variance = error * (parameters[1] * x + by_mean / 2) - 0.5
        return -np.hstack([by_mean @ x, error @ x, products(by_log_variance), products(by_mean)])

    def hessian(self, parameters: Floats, *, expected: bool = False) -> Floats:
        variance, error = self._variance_and_error(parameters)
        x, products, tilt = self.exposure, self.regressors.products, parameters[1] * self.exposure
        # Each person's second derivatives in the log variance (s) and the linear mean (m).
        ss = tilt**2 * variance + (0.5 if expected else error * (tilt + error / (2 * variance)))
        sm = tilt if expected else tilt + error / variance
        mm = 1 / variance
        corner = np.array([[x**2 @ mm, x @ x], [x @ x, x**2 @ variance]])
        by_eta = np.array([products(x * sm), products(x * tilt * variance)])
        by_theta = np.array([products(x * mm), products(x)])
        eta_eta, eta_theta, theta_theta = self.regressors.grams(ss, sm, mm)
        return np.block(
            [
                [corner, by_eta, by_theta],
                [by_eta.T, eta_eta, eta_theta],
                [by_theta.T, eta_theta, theta_theta],
            ]
        )

    def newton_step(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Where the loss is not convex, the expected information still points downhill."""
        gradient = self.gradient(parameters)
        for expected in (False, True):
            *_, step, indefinite = dposv(self.hessian(parameters, expected=expected), gradient)
            if not indefinite:
                return gradient, step
        return gradient, np.full_like(gradient, np.nan)


def _three_stage(form: ReducedForm, exposure: Floats, outcome: Floats) -> Floats:
    """The authors' starting values: the mean, then the variance, then β and δ."""
    regressors = form.regressors
    x = form.traits[1] / exposure.std()
    plain, mixed, squared = regressors.grams(np.ones(form.n), x, x**2)
    products = np.append(regressors.products(outcome), regressors.products(x * outcome))
    solution = Cholesky(np.block([[plain, mixed], [mixed, squared]])).solve(products)
    level, slope = solution.reshape(2, -1)
    residual = outcome - regressors.predict(level) - x * regressors.predict(slope)
    theta = level - slope * exposure.mean() / exposure.std()

    eta = _gamma_regression(form, residual**2)
    variance = np.exp(regressors.predict(eta))
    terms = np.column_stack([exposure, exposure * variance / variance.mean()])
    effect, confounding = np.linalg.lstsq(terms, outcome - regressors.predict(theta))[0]
    return np.hstack([effect, confounding / variance.mean(), eta, theta])


def _gamma_regression(form: ReducedForm, squares: Floats) -> Floats:
    def loss(eta: Floats) -> float:
        log_variance = form.regressors.predict(eta)
        return (log_variance + squares * np.exp(-log_variance)).sum()

    def scoring_step(eta: Floats) -> tuple[Floats, Floats]:
        misfit = 1 - squares * np.exp(-form.regressors.predict(eta))
        return form.regressors.products(misfit), form.regress(misfit)

    return descend(loss, scoring_step, np.append(np.log(squares.mean()), np.zeros(form.k)))[0]


def _kappa(hessian: Floats, means: Floats) -> float:
    """The smallest eigenvalue for each parameter, with uncentred dosages as the authors have."""
    hessian = hessian.copy()
    for intercept in (2, 3 + len(means)):
        slopes = slice(intercept + 1, intercept + 1 + len(means))
        for side in (hessian, hessian.T):
            side[slopes] += np.outer(means, side[intercept])
    return eigvalsh(hessian, subset_by_index=(0, 0), overwrite_a=True)[0] / len(hessian)
