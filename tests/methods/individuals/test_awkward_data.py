"""On awkward data a method gives a real answer or a reason, and never a warning."""

import contextlib
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from simkit.methods.individuals.reduced_form import MAX_INSTRUMENTS
from simkit.support.errors import Skip
from simkit.views import Individuals
from tests.methods.individuals.people import METHODS, people

pytestmark = pytest.mark.filterwarnings("error")

every_method = pytest.mark.parametrize("name", METHODS)
DATA = people()
N = len(DATA.exposure)

UNDEFINED = {
    "in both studies": Individuals(exposure=[], outcome=[], dosages=np.empty((0, 4))),
    "more people than instruments": people(n=30, k=28),
    "exposure is the same": replace(DATA, exposure=np.full(N, 0.1)),
    "outcome is the same": replace(DATA, outcome=np.zeros(N)),
    "exact linear function": replace(DATA, outcome=2 * DATA.exposure + DATA.dosages[:, 0]),
    "monomorphic": replace(DATA, dosages=np.full((N, 3), 0.7)),
    "outcome has missing": replace(DATA, outcome=np.append(np.nan, DATA.outcome[1:])),
    "dosages have missing": replace(DATA, dosages=np.where(DATA.dosages == 2, np.nan, 1)),
    "and has 0": replace(DATA, dosages=np.empty((N, 0))),
    "at most": people(n=5, k=MAX_INSTRUMENTS + 1),
}


@every_method
@pytest.mark.parametrize("reason", UNDEFINED)
def test_an_undefined_fit_is_skipped_with_its_reason(name, reason):
    with pytest.raises(Skip, match=reason):
        METHODS[name](UNDEFINED[reason])


@pytest.mark.parametrize("name", ["tsls", "liml", "tsht"])
def test_one_instrument_gives_the_wald_ratio(name):
    data = people(k=1)
    _, outcome, exposure = np.cov([data.dosages[:, 0], data.outcome, data.exposure])[0]
    assert METHODS[name](data).estimate == approx(outcome / exposure)


@pytest.mark.parametrize("name", ["genius", "genius-mawii"])
def test_one_instrument_solves_the_one_moment(name):
    data = people(k=1, spread=0.5)
    z = data.dosages[:, 0] - data.dosages.mean()
    u, v = (t - np.polyval(np.polyfit(z, t, 1), z) for t in (data.exposure, data.outcome))
    y, x = (data.outcome, data.exposure) if name == "genius" else (v, u)
    assert METHODS[name](data).estimate == approx((z * u) @ y / ((z * u) @ x))


@pytest.mark.parametrize("name", ["sisvive", "adaptive-lasso"])
def test_the_lassos_need_three_distinct_instruments(name):
    with pytest.raises(Skip, match="at least 3"):
        METHODS[name](replace(DATA, dosages=DATA.dosages[:, [0, 0, 1]]))


def test_instruments_without_effect_are_flagged():
    noise = np.random.default_rng(0).normal(size=N)
    design = np.column_stack([np.ones(N), DATA.dosages])
    data = replace(DATA, exposure=noise - 0.99 * design @ np.linalg.lstsq(design, noise)[0])
    for name in ("tsls", "liml", "mbtsls", "tsht"):
        fit = METHODS[name](data)
        assert not fit.extra["identified"]
        assert "weakly identified" in fit.message


@pytest.mark.parametrize("name", ["genius", "genius-mawii"])
def test_an_allele_of_one_person_identifies_nothing(name):
    fit = METHODS[name](replace(DATA, dosages=np.column_stack([DATA.dosages, np.eye(N, 1)])))
    assert fit.extra["f_statistic"] > 10
    assert not fit.extra["identified"]


def awkward(seed):
    """Few people, rare alleles, heavy tails, and binary or shifted traits, in any mixture."""
    rng = np.random.default_rng(seed)
    k = rng.choice([1, 2, 3, 10])
    n = rng.choice([k + 3, 2 * k + 5, 40, 200])
    dosages = rng.binomial(2, rng.choice([0.3, 0.3, 1.5 / n], k), (n, k))
    exposure = dosages @ rng.normal(0, rng.choice([0, 0.3, 3]), k) + rng.standard_t(2, n)
    outcome = exposure + rng.normal(size=n)
    x, y = ([t, t > np.median(t), t + 1e4][rng.integers(3)] for t in (exposure, outcome))
    return Individuals(exposure=x, outcome=y, dosages=dosages)


@every_method
def test_whatever_is_returned_is_a_number(name):
    fits = []
    for seed in range(80):
        with contextlib.suppress(Skip):
            fits.append(METHODS[name](awkward(seed)))
    assert len(fits) > 15
    for fit in fits:
        assert np.isfinite(fit.estimate)
        assert fit.se is None or (fit.se > 0 and 0 <= fit.pvalue <= 1)
        assert fit.message or (fit.extra["identified"] and fit.extra.get("converged", True))


def test_the_dosages_are_never_copied_whole():
    data = people(n=20_000, k=100)
    METHODS["genius"](people())  # Compiling is not counted.
    tracemalloc.start()
    for name in ("tsls", "tsht", "genius", "genius-mawii", "sisvive"):
        METHODS[name](data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.dosages.nbytes / 2
