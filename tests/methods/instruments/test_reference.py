"""Every method against its authors' package, on simulated and real tables."""

import pytest
from pytest import approx
from scipy import stats

from simkit.support.errors import Skip
from tests.methods.instruments.tables import REAL, REFERENCE, SIMULATED, fit, read_case

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module", params=[*SIMULATED, *REAL])
def case(request):
    name = request.param
    if name in REAL:
        return read_case(name, request.getfixturevalue("real_data") / REAL[name])
    return read_case(name, REFERENCE / f"{name}.tsv")


def assert_close(result, expected, tolerance):
    assert result.estimate == approx(expected["estimate"], abs=tolerance * expected["se"])
    assert result.se == approx(expected["se"], rel=tolerance, abs=0)
    assert result.pvalue == approx(expected["pvalue"], rel=1000 * tolerance, abs=1e-300)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("ivw", 1e-8),
        ("ivw-random", 1e-8),
        ("egger", 1e-8),
        ("lasso", 1e-8),
        ("raps", 1e-4),
        ("robust", 1e-4),
    ],
)
def test_deterministic_methods(case, name, tolerance):
    data, expected = case
    assert_close(fit(name, data), expected[name], tolerance)


@pytest.mark.parametrize(
    ("name", "column", "key"),
    [
        ("ivw", "heterogeneity", "q"),
        ("ivw", "heterogeneity_pvalue", "q_pvalue"),
        ("egger", "intercept", "intercept"),
        ("egger", "intercept_se", "intercept_se"),
        ("egger", "intercept_pvalue", "intercept_pvalue"),
        ("raps", "tau2", "tau2"),
        ("lasso", "n_kept", "n_valid"),
        ("lasso", "penalty", "lambda"),
        ("robust", "residual_scale", "scale"),
    ],
)
def test_extra_columns(case, name, column, key):
    data, expected = case
    assert fit(name, data).extra[column] == approx(expected[name][key], rel=1e-4, abs=1e-300)


def test_divw(case):
    data, expected = case[0], case[1]["divw"]
    result = fit("divw", data)
    if result.extra["n_kept"] == expected["n_used"]:
        assert_close(result, expected, 1e-8)
    else:
        assert expected["lambda"] > 0
        assert result.estimate == approx(expected["estimate"], abs=0.1 * expected["se"])
        assert result.se == approx(expected["se"], rel=0.01)
    assert_close(fit("divw", data, z_threshold=expected["lambda"]), expected, 1e-8)
    plain = fit("divw", data, z_threshold=0)
    assert_close(plain, expected["lambda0"], 1e-8)
    assert plain.extra["effective_size"] == approx(expected["lambda0"]["condition"])
    dispersed = fit("divw", data, z_threshold=0, over_dispersion=True)
    assert_close(dispersed, expected["lambda0_overdispersed"], 1e-8)


def test_weighted_median(case):
    data, expected = case[0], case[1]["weighted-median"]
    result = fit("weighted-median", data)
    assert result.estimate == approx(expected["estimate"], abs=1e-8 * expected["se"])
    assert result.se == approx(expected["se"], abs=4 * expected["se_mc_sd"])


def test_weighted_mode(case):
    data, expected = case[0], case[1]["weighted-mode"]
    result = fit("weighted-mode", data)
    assert result.extra["bandwidth"] == approx(expected["bandwidth"])
    assert result.estimate == approx(expected["exact_mode"], abs=0.02 * expected["bandwidth"])
    assert result.pvalue == approx(2 * stats.t.sf(abs(result.estimate / result.se), len(data) - 1))
    # On a coarser grid the package's SE is an artefact.
    if expected["grid_step"] <= 0.15 * expected["bandwidth"]:
        allowed = 4 * expected["se_mc_sd"] + 0.05 * expected["se"]
        assert result.se == approx(expected["se"], abs=allowed)


def test_mrmix(case):
    data, expected = case[0], case[1]["mrmix"]
    if expected["n_tied"] == 201:
        with pytest.raises(Skip, match="every effect"):
            fit("mrmix", data)
        return
    result = fit("mrmix", data)
    if expected["n_tied"] == 1:
        assert result.estimate == approx(expected["estimate"], abs=1e-12)
        assert result.se == approx(expected["se"], rel=1e-3)
        assert result.extra["valid_share"] == approx(expected["pi0"], rel=1e-3)
    else:
        assert result.estimate == approx(expected["estimate"], abs=0.02)
        assert not result.extra["identified"]


@pytest.mark.parametrize("name", ["cml-ma", "cml-ma-dp"])
def test_cml(case, name):
    data, expected = case[0], case[1][name]
    result = fit(name, data)
    assert result.estimate == approx(expected["estimate"], abs=expected["estimate_tol"])
    assert result.se == approx(expected["se"], abs=expected["se_tol"])


def test_cml_finds_the_global_optimum(case):
    data, expected = case[0], case[1]["cml-ma"]["global_optimum"]
    assert_close(fit("cml-ma", data), expected, 1e-3)


def test_presso(case):
    data, expected = case[0], case[1]["presso"]
    result = fit("presso", data)
    assert result.extra["rss"] == approx(expected["rss"], rel=1e-8)
    for value, (low, high) in [
        (result.estimate, expected["estimate_range"]),
        (result.se, expected["se_range"]),
    ]:
        assert low - 1e-10 <= value <= high + 1e-10


def test_conmix(case):
    data, expected = case[0], case[1]["conmix"]
    result = fit("conmix", data)
    assert result.se is None
    if max(-expected["ci_lower"], expected["ci_upper"]) > 1.495:
        assert max(-result.ci_lower, result.ci_upper) > 1.505
        return
    for field in ("estimate", "ci_lower", "ci_upper"):
        assert getattr(result, field) == approx(expected[field], abs=1e-12)
    assert result.pvalue == approx(expected["pvalue_corrected"], rel=1e-8, abs=1e-300)
    assert result.extra["n_kept"] == expected["n_valid"]
    assert result.extra["n_intervals"] == expected["n_intervals"]
