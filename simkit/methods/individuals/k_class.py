"""TSLS and its corrections for many instruments: closed forms in two 2 × 2 matrices."""

from typing import Any

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.individuals.reduced_form import ReducedForm, at, reduced_form
from simkit.support.errors import Skip
from simkit.views import Individuals


@method("tsls", citation="Basmann (1957), Econometrica 25:77")
def tsls(data: Individuals) -> Estimate:
    """Two-stage least squares."""
    form = reduced_form(data)
    estimate, se = _k_class(form, 0)
    fitted = form.regressors.combine(form.slopes[:, 1])
    residual = form.traits[0] - estimate * form.traits[1]
    return _report(
        form,
        estimate,
        se,
        df=form.n - 2,
        se_hc0=np.linalg.norm(fitted * residual) / form.explained[1, 1],
        sargan=form.n * max(at(form.explained, estimate), 0) / at(form.total, estimate),
    )


@method("liml", citation="Anderson and Rubin (1949), Annals of Mathematical Statistics 20:46")
def liml(data: Individuals) -> Estimate:
    """Limited-information maximum likelihood."""
    form = reduced_form(data)
    whiten = np.linalg.inv(np.linalg.cholesky(form.noise * form.df))
    smaller, larger = np.linalg.eigvalsh(whiten @ form.explained @ whiten.T)
    estimate, se = _k_class(form, smaller)
    se_many = _many_instrument_se(form, estimate, larger)
    return _report(form, estimate, se, df=form.n - 2, kappa=1 + smaller, se_many=se_many)


@method(
    "mbtsls", citation="Kolesár et al. (2015), Journal of Business & Economic Statistics 33:474"
)
def mbtsls(data: Individuals) -> Estimate:
    """Modified bias-corrected TSLS, which allows direct effects unrelated to strength."""
    form = reduced_form(data)
    n, k, noise = form.n, form.k, form.noise
    signal = (form.explained - k * noise) / n
    strength = signal[1, 1]
    if strength == 0:
        raise Skip("is undefined when the first-stage F is exactly 1")
    estimate = signal[0, 1] / strength
    many = at(noise, estimate) * noise[1, 1] + (noise[0, 1] - estimate * noise[1, 1]) ** 2
    if_valid = strength * at(noise, estimate) + k * (n - 1) / (n * form.df) * many
    direct_effects = at(signal, estimate) * noise[1, 1]
    return _report(
        form,
        estimate,
        _se(if_valid + direct_effects, n * strength**2),
        se_valid=_se(if_valid, n * strength**2),
        se_conventional=_se(at(form.total, estimate), n**2 * strength),
    )


def _k_class(form: ReducedForm, excess: float) -> tuple[float, float]:
    """The estimate and SE of the k-class estimator whose k is 1 + `excess`."""
    signal = form.explained - excess * form.df * form.noise
    if signal[1, 1] <= 0:
        raise Skip("its criterion has no minimum at a finite effect")
    estimate = signal[0, 1] / signal[1, 1]
    return estimate, _se(at(form.total, estimate), (form.n - 2) * signal[1, 1])


def _many_instrument_se(form: ReducedForm, estimate: float, larger_root: float) -> float:
    """LIML's SE from the random-effects likelihood of Kolesár (2018)."""
    n, share = form.n, form.k / form.n
    strength = larger_root * form.df / n - share
    if strength <= 0:
        return np.inf
    direction = np.array([estimate, 1])
    signal = np.outer(direction, direction) / (direction @ np.linalg.solve(form.noise, direction))
    noise = (form.total - n * strength * signal) / (n - 1)
    misfit = at(form.explained, estimate) / (n * at(noise, estimate))
    pull = strength * misfit / ((share + strength) * (1 - 1 / n))
    precision = direction @ np.linalg.solve(noise, direction)
    curvature = form.explained[1, 1] / n - misfit * (noise[1, 1] + pull / ((1 - pull) * precision))
    return _se(at(noise, estimate) * (strength + share), n * strength * curvature)


def _se(spread: float, information: float) -> float:
    """Instruments no stronger than chance can make a variance negative: they say nothing."""
    return np.sqrt(spread / information) if spread > 0 and information > 0 else np.inf


def _report(form: ReducedForm, estimate: float, se: float, **extra: Any) -> Estimate:
    strength = form.first_stage_f
    doubt = "" if strength > 1 else f"the first-stage F is {strength:.2f}, no more than by chance"
    return form.report(estimate, se, unidentified=doubt, first_stage_f=strength, **extra)
