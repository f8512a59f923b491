"""Each search against a plain one, and the places where we part from the authors' packages."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from simkit.methods.instruments.trimming import TrimmedFits
from simkit.support.errors import Skip
from tests.methods.instruments.tables import REFERENCE, columns, fit, random_table, read_case, view

pytestmark = pytest.mark.filterwarnings("error")

tables = st.builds(
    random_table,
    st.integers(0, 10**6),
    st.integers(4, 50),
    z=st.sampled_from([3.0, 8.0]),
    invalid=st.sampled_from([0.0, 0.4, 1.0]),
)


@given(tables)
def test_raps_solves_its_equations(data):
    result = fit("raps", data)
    (x, y, sx, sy), beta, tau2 = columns(data), result.estimate, result.extra["tau2"]
    v = sy**2 + tau2 + beta**2 * sx**2
    t = (y - beta * x) / np.sqrt(v)
    psi = np.clip(t, -1.345, 1.345)
    terms = (x * (sy**2 + tau2) + beta * y * sx**2) * psi / v**1.5
    assert abs(terms.sum()) < 1e-7 * abs(terms).sum()
    dispersion = np.sum((t * psi - 0.82137477) / v) / np.sum(1 / v)
    assert abs(dispersion) < 1e-7 if tau2 else dispersion < 0


@given(tables)
def test_weighted_mode_is_the_highest_point_of_the_density(data):
    result = fit("weighted-mode", data, draws=2)
    (x, y, sx, sy), h = columns(data), result.extra["bandwidth"]
    ratio, weights = y / x, 1 / (sy**2 / x**2 + y**2 * sx**2 / x**4)
    points = np.append(ratio[:, None] + h * np.linspace(-1, 1, 101), result.estimate)
    density = np.exp(-(((points[:, None] - ratio) / h) ** 2) / 2) @ weights
    assert density[-1] >= density.max() * (1 - 1e-9)


@given(tables, st.booleans())
def test_trimmed_fits_beat_a_fine_grid_at_every_k(data, repeat_rows):
    x, y, sx, sy = columns(data.take(np.arange(len(data)) // (1 + repeat_rows)))
    fits = TrimmedFits(x[None], y[None], sx, sy, starts=200)
    k = np.arange(len(x) // 2)
    while fits.polish(k):
        pass
    theta = np.linspace(-3, 3, 6001)[:, None]
    sums = np.sort((y - theta * x) ** 2 / (sy**2 + theta**2 * sx**2)).cumsum(axis=1)
    assert np.all(fits.deviance[0, k] <= sums.min(axis=0)[::-1][k] + 0.01)


@given(st.integers(0, 10**6))
def test_divw_keeps_the_instruments_that_its_threshold_names(seed):
    data = random_table(seed, 100, z=1.5, invalid=0)
    tuned = fit("divw", data)
    again = fit("divw", data, z_threshold=tuned.extra["z_threshold"])
    assert (again.estimate, again.se) == approx((tuned.estimate, tuned.se))
    assert tuned.se <= fit("divw", data, z_threshold=0).se * (1 + 1e-12)


def test_divw_declines_instruments_that_are_all_noise():
    with pytest.raises(Skip, match="no larger than their noise"):
        fit("divw", view([0.1, -0.2, 0.3], [1, 2, 3], 1, 1))


def test_egger_declines_effects_of_one_size():
    with pytest.raises(Skip, match="same size"):
        fit("egger", view([0.1, -0.1, 0.1], [1, 2, 3], 0.01, [1, 2, 3]))


@pytest.mark.parametrize("name", ["weighted-median", "weighted-mode", "conmix"])
def test_an_instrument_without_a_ratio_is_left_out_and_counted(name):
    data = random_table(1, 20)
    padded = view(*map(np.append, columns(data), [0, 0.01, 0.01, 0.01]))
    result, clean = fit(name, padded), fit(name, data)
    assert (result.estimate, result.pvalue) == (clean.estimate, clean.pvalue)
    assert "left out 1 of 21" in result.message


@pytest.mark.parametrize("name", ["divw", "raps", "cml-ma", "cml-ma-dp"])
def test_weak_instruments_are_flagged(name):
    weak, strong = (fit(name, random_table(1, 20, z=z, invalid=0)) for z in (1.2, 8))
    assert "weak instruments" in weak.message and not weak.extra["identified"]
    assert strong.extra["identified"] and not strong.message


def test_cml_takes_the_smaller_study_as_its_sample_size():
    x, y, sx, sy = columns(random_table(1, 20))
    sizes = {"n_exposure": np.full(20, 9e4), "n_outcome": np.full(20, 7e3)}
    assert fit("cml-ma", view(x, y, sx, sy, **sizes)).extra["bic_n"] == 7e3
    unstandardised = view(x, 1e3 * y, sx, 1e3 * sy)
    with pytest.raises(Skip, match="needs the sample sizes"):
        fit("cml-ma", unstandardised)
    assert fit("cml-ma", unstandardised, n=7e3).estimate == approx(200, abs=100)


def test_mrmix_flags_an_effect_beyond_its_grid():
    result = fit("mrmix", random_table(1, 60, beta=1.1, invalid=0.3))
    assert "edge of the grid" in result.message and not result.extra["identified"]


@pytest.mark.parametrize("scale", [1e-4, 1e-2, 20, 1e4])
def test_conmix_fits_its_grid_to_the_units(scale):
    x, y, sx, sy = columns(random_table(1, 40))
    fine = fit("conmix", view(x, y, sx, sy), step=1e-4)
    result = fit("conmix", view(x, scale * y, sx, scale * sy))
    for field in ("estimate", "ci_lower", "ci_upper"):
        assert getattr(result, field) / scale == approx(getattr(fine, field), abs=0.011)


def test_conmix_says_when_its_set_is_unbounded():
    result = fit("conmix", view([0.01, 0.01, 0.01], [0.001, 0.002, -0.001], 0.002, 0.01))
    assert (result.ci_lower, result.ci_upper) == (-np.inf, np.inf)
    assert not result.extra["identified"]


def test_presso_outlier_tests():
    data, expected = read_case("correlated-400", REFERENCE / "correlated-400.tsv")
    exact, limit = fit("presso", data), expected["presso"]["limit"]
    assert exact.extra["n_invalid"] == limit["n_outliers"]
    assert (exact.estimate, exact.se) == approx((limit["estimate"], limit["se"]))
    simulated = fit("presso", data, outlier_test="simulated")
    assert simulated.extra["n_invalid"] == approx(len(expected["presso"]["outliers"]), abs=6)
