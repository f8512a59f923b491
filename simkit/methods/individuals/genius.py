"""MR GENIUS for an additive outcome model, by iterated GMM."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.individuals.algebra import Cholesky, descend
from simkit.methods.individuals.heteroscedasticity import Moments, strength
from simkit.methods.individuals.reduced_form import reduced_form
from simkit.methods.individuals.regressors import Regressors
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Individuals

MAX_UPDATES = 500


@dataclass(frozen=True)
class FirstStage:
    """The exposure's regression on the dosages: logistic if it is 0 or 1, and linear otherwise."""

    residual: Floats
    variance: Floats | None = None
    """Each person's binomial variance, in the logistic case."""


@method(
    "genius",
    citation="Tchetgen Tchetgen, Sun and Walter (2021), Statistical Science 36:443",
)
def genius(data: Individuals, *, se: Literal["efficient", "published"] = "efficient") -> Estimate:
    """G-estimation that allows invalid instruments if the exposure is heteroscedastic.

    ``se="published"`` gives the larger SE of the authors' package, which lacks a matrix inverse.
    """
    form = reduced_form(data)
    identification = data.shared(strength)
    moments = data.shared(_moments)
    t, converged = _iterated_gmm(moments, form.n)
    covariance, slope = moments.covariance((1, -t), (1, -t)), moments.sums[1]
    weights = Cholesky(covariance).solve(slope) if se == "efficient" else covariance @ slope
    estimate = moments.effect(t)
    return form.report(
        estimate,
        _sandwich_se(data, estimate, weights),
        unidentified=identification.doubt,
        converged=converged,
        f_statistic=identification.f_statistic,
    )


def _moments(data: Individuals) -> Moments:
    # The traits are not centred here, as in the authors' package.
    residual = data.shared(_first_stage).residual
    regressors = reduced_form(data).regressors
    return Moments(regressors, residual * data.outcome, residual * data.exposure)


def _first_stage(data: Individuals) -> FirstStage:
    form = reduced_form(data)
    if not ((data.exposure == 0) | (data.exposure == 1)).all():
        return FirstStage(form.residuals[1])
    risk = _logistic_fit(form.regressors, data.exposure)
    if np.abs(data.exposure - risk).max() < 1e-6:
        raise Skip("the dosages predict the binary exposure perfectly")
    return FirstStage(data.exposure - risk, risk * (1 - risk))


def _logistic_fit(regressors: Regressors, exposed: Floats) -> Floats:
    def loss(coefficients: Floats) -> float:
        return np.logaddexp(0, (1 - 2 * exposed) * regressors.predict(coefficients)).sum()

    def newton_step(coefficients: Floats) -> tuple[Floats, Floats]:
        risk = expit(regressors.predict(coefficients))
        gradient = regressors.products(risk - exposed)
        return gradient, Cholesky(regressors.grams(risk * (1 - risk))[0]).solve(gradient)

    start = np.append(logit(exposed.mean()), np.zeros_like(regressors.means))
    return expit(regressors.predict(descend(loss, newton_step, start)[0]))


def _iterated_gmm(moments: Moments, n: int) -> tuple[float, bool]:
    level, slope = moments.sums
    t = level @ slope / (slope @ slope)
    if len(slope) == 1:
        return t, True
    for _ in range(MAX_UPDATES):
        misfit = level - t * slope
        centred = moments.covariance((1, -t), (1, -t)) - np.outer(misfit, misfit / n)
        weights = Cholesky(centred).solve(slope)
        change = weights @ misfit / (weights @ slope)
        t += change
        if abs(change) <= 1e-9 * (1 + abs(t)):
            return t, True
    return t, False


def _sandwich_se(data: Individuals, estimate: float, weights: Floats) -> float:
    """The SE, allowing for the estimated dosage means and first stage."""
    form, stage = reduced_form(data), data.shared(_first_stage)
    regressors, residual = form.regressors, stage.residual
    score = regressors.combine(weights)
    information = abs(score @ (residual * data.exposure))
    if information == 0:
        raise Skip("its moment conditions are degenerate on so few distinct people")
    error = data.outcome - estimate * data.exposure
    if stage.variance is None:
        absorbed = form.regress(score * error)
    else:
        factor = Cholesky(regressors.grams(stage.variance)[0])
        absorbed = factor.solve(regressors.products(stage.variance * score * error))
    influence = residual * (score * error - regressors.predict(absorbed))
    influence -= score * (residual @ error / form.n)
    return influence.std() * np.sqrt(form.n) / information
