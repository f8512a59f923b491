"""The numerics against plain definitions, and the methods against their own models."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import approx_fprime

from simkit.methods.individuals.lasso_path import lasso_path
from simkit.methods.individuals.misteri import Likelihood
from simkit.methods.individuals.reduced_form import reduced_form
from simkit.methods.individuals.regressors import Regressors
from tests.methods.individuals.people import METHODS, misteri_people, people

pytestmark = pytest.mark.filterwarnings("error")

seeds = st.integers(0, 10_000)


@given(
    seed=seeds,
    n=st.integers(1, 4500),
    k=st.integers(1, 12),
    last=st.sampled_from([2, 0.37, 3, -1, 258]),
    order=st.sampled_from("CF"),
)
def test_products_with_dosages_whether_or_not_all_are_whole_calls(seed, n, k, last, order):
    rng = np.random.default_rng(seed)
    dosages, weights = rng.integers(0, 3, (n, 12)).astype(float, order), rng.normal(size=(2, n))
    dosages[:, 0], dosages[-1, -1] = 2, last
    everything, design = Regressors.uncentred(dosages), np.column_stack([np.ones(n), dosages])
    assert everything.gram() == approx(design.T @ design, rel=1e-13)

    kept, slopes = np.sort(rng.choice(12, k, replace=False)), rng.normal(size=k + 1)
    means = dosages[:, kept].mean(axis=0)
    design = np.column_stack([np.ones(n), dosages[:, kept] - means])
    regressors = Regressors(everything.dosages, kept, means)
    assert regressors.gram() == approx(design.T @ design, abs=1e-7)
    assert regressors.grams(*weights) == approx(design.T * weights[:, None] @ design, abs=1e-9)
    assert regressors.products(weights[0]) == approx(weights[0] @ design, abs=1e-9)
    assert regressors.predict(slopes) == approx(design @ slopes, abs=1e-9)


@given(seed=seeds, k=st.integers(3, 25))
def test_the_lasso_path_is_optimal_at_every_penalty(seed, k):
    data, rng = people(seed, n=200, k=k), np.random.default_rng(seed)
    # Strong LD makes instruments leave the path as well as enter it.
    form = reduced_form(replace(data, dosages=data.dosages.cumsum(axis=1)))
    weights = rng.uniform(0.2, 5, k)
    path = lasso_path(form.gram, form.products, weights)
    penalties = np.linspace(0.001, 1.2, 30) * path.penalties[0]
    for penalty, (*direct, effect) in zip(penalties, path.at(penalties), strict=True):
        misfit = form.products @ [1, -effect] - form.gram @ direct
        pull, moving = misfit / (weights * penalty), np.flatnonzero(direct)
        assert pull[moving] == approx(np.sign(direct)[moving], abs=1e-6)
        assert np.abs(pull).max() <= 1 + 1e-6
        assert misfit @ form.slopes[:, 1] == approx(0, abs=1e-6)


@given(seed=seeds)
def test_no_effect_beats_the_mawii_estimate(seed):
    data = people(seed, n=300, k=6)
    z = data.dosages - data.dosages.mean(axis=0)
    u, v = (t - t.mean() - z @ np.linalg.lstsq(z, t)[0] for t in (data.exposure, data.outcome))

    def j(effect):
        product = u * (v - effect * u)
        moments = z * (product - product.mean())[:, None]
        return moments.sum(axis=0) @ np.linalg.solve(moments.T @ moments, moments.sum(axis=0))

    fit = METHODS["genius-mawii"](data)
    assert fit.extra["j"] == approx(j(fit.estimate))
    assert fit.extra["j"] <= min(map(j, np.tan(np.linspace(-1.57, 1.57, 300)))) + 1e-9


def test_misteri_derivatives():
    data = misteri_people(n=300, k=2)
    likelihood = Likelihood(reduced_form(data).regressors, data.exposure, data.outcome)
    point = np.random.default_rng(0).normal(0, 0.3, 8)
    assert likelihood.gradient(point) == approx(approx_fprime(point, likelihood.loss), abs=1e-3)
    assert likelihood.hessian(point) == approx(approx_fprime(point, likelihood.gradient), abs=1e-3)


def binary_exposure(seed):
    rng = np.random.default_rng(seed)
    data = people(seed, n=3000, k=3)
    exposed = rng.random(3000) < 1 / (1 + np.exp(4 - data.dosages.sum(axis=1)))
    outcome = 0.3 * exposed + 0.5 * data.dosages[:, 0] + rng.normal(size=3000)
    return replace(data, exposure=exposed, outcome=outcome)


OWN_MODELS = [
    ("tsls", 0.3, lambda seed: people(seed, invalid=0)),
    ("liml", 0.3, lambda seed: people(seed, invalid=0, k=30)),
    ("mbtsls", 0.3, lambda seed: people(seed, invalid=0, k=30)),
    ("tsht", 0.3, lambda seed: people(seed, n=8000)),
    ("adaptive-lasso", 0.3, lambda seed: people(seed, n=8000)),
    ("genius", 0.3, lambda seed: people(seed, n=8000, k=3, invalid=3, spread=0.4)),
    ("genius", 0.3, binary_exposure),
    ("genius-mawii", 0.3, lambda seed: people(seed, n=8000, k=3, invalid=3, spread=0.4)),
    ("misteri", 0.5, misteri_people),
]


@pytest.mark.parametrize(("name", "effect", "simulate"), OWN_MODELS)
def test_z_scores_are_standard_under_the_methods_own_model(name, effect, simulate):
    fits = [METHODS[name](simulate(seed)) for seed in range(100)]
    z = np.array([(fit.estimate - effect) / fit.se for fit in fits])
    # Four Monte Carlo SEs.
    assert z.mean() == approx(0, abs=0.4)
    assert z.std() == approx(1, abs=0.28)
