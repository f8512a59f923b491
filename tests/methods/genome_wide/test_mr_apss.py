import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, log_ndtr, ndtr, ndtri

from simkit.methods.contract import builtin_methods
from simkit.methods.genome_wide.mr_apss import jackknife, mr_apss, sensitivity, true_background
from simkit.support.errors import Skip
from simkit.views import Background, Truth
from tests.methods.genome_wide import cases
from tests.methods.genome_wide.cases import EXPECTED, FOLDER, reference, simulated

pytestmark = pytest.mark.filterwarnings("error")

VARIANTS = ["", "-omega0", "-c-identity", "-omega0-c-identity", "-no-selection", "-v1"]
TABLES = [case for case in EXPECTED if case.startswith("iv")]


def instruments(case):
    if case in TABLES:
        return cases.instruments_from(FOLDER / f"{case}.tsv", EXPECTED[case]["inputs"])
    return reference(case).instruments


def assert_variants_match(data, expected):
    for name in (f"mr-apss{variant}" for variant in VARIANTS):
        fit, package = builtin_methods()[name](data), expected[name]
        best = package["converged"]
        assert fit.estimate == pytest.approx(best["estimate"], abs=1e-3 * best["se"])
        assert_allclose([fit.se, fit.pvalue], [best["se"], best["pvalue"]], rtol=1e-3)
        assert fit.estimate == pytest.approx(package["estimate"], abs=0.05 * best["se"])
        for key in "pi", "sigma2", "tau2", "n_valid", "iv_strength_total":
            assert fit.extra[key] == pytest.approx(best[key], rel=0.01)
        for key in "loglik", "loglik_null":
            assert fit.extra[key] == pytest.approx(best[key], abs=1e-4)
            assert fit.extra[key] > package[key] - 1e-6
        assert fit.extra["converged"]


def assert_curve_matches(data, expected):
    curve = sensitivity(data, v1=True)
    assert_allclose(curve["r_f_hat"], expected["rf_hat_converged"], rtol=1e-5)
    assert_allclose(curve["r_f"], [row["rf"] for row in expected["grid"]])
    for column in "estimate", "se", "pvalue":
        values = [row["converged"][column] for row in expected["grid"]]
        assert_allclose(curve[column], values, rtol=1e-3)


@pytest.mark.parametrize("case", TABLES + cases.GENOME_WIDE)
def test_matches_the_reference(case):
    assert_variants_match(instruments(case), EXPECTED[case])


def test_the_sensitivity_curve_matches_the_reference():
    assert_curve_matches(instruments("iv60-causal"), EXPECTED["iv60-causal"]["mr-apss-sensitivity"])


def test_matches_on_bmi_and_type_2_diabetes(real_data):
    folder = real_data / "bmi-t2d"
    matrices = json.loads((folder / "background.json").read_text())
    data = cases.instruments_from(folder / "instruments.tsv", matrices)
    (expected,) = json.loads((folder / "expected-mr-apss.json").read_text()).values()
    assert_variants_match(data, expected)
    assert_curve_matches(data, expected["mr-apss-sensitivity"])


def test_there_is_no_curve_without_direct_effects():
    with pytest.raises(Skip, match="no direct effects"):
        sensitivity(instruments("gw-apss-causal"))


def test_the_jackknife_matches_the_reference():
    fit = jackknife(reference("gw-apss-causal"))
    found = {"estimate": fit.estimate, "se": fit.se, "pvalue": fit.pvalue, **fit.extra}
    for key in "estimate", "se", "pvalue", "se_model", "se_background":
        assert found[key] == pytest.approx(
            EXPECTED["gw-apss-causal"]["mr-apss-jackknife"][key], 1e-4
        )


def test_options_combine_with_the_jackknife_and_the_true_background():
    data, truth = reference("gw-cause-null"), simulated(0, snps=47_049)[1]
    options = {"v1": True, "clumping_adjustment": False, "r_f": 0.1}
    assert jackknife(data, **options).extra["se_model"] == mr_apss(data.instruments, **options).se
    known = replace(data.instruments, find_background=lambda: truth)
    oracle = true_background(data.instruments, truth=Truth(0.0, truth), **options)
    assert oracle.estimate == mr_apss(known, **options).estimate
    with pytest.raises(Skip, match="true C and Omega"):
        true_background(data.instruments, truth=Truth(0.0))


@pytest.mark.parametrize(
    ("fields", "adjust", "threshold"),
    [
        ({"p_threshold": 5e-5, "adjusted_threshold": 2e-5}, True, 2e-5),
        ({"p_threshold": 5e-5, "adjusted_threshold": 2e-5}, False, 5e-5),
        ({"p_threshold": 5e-8, "adjusted_threshold": 2e-5}, True, 5e-8),
        ({"p_threshold": 5e-5, "selected_independently": True}, True, 1),
        (
            {"adjusted_threshold": None, "pvalue_selection": np.geomspace(1e-9, 1e-5, 20)},
            True,
            1e-5,
        ),
    ],
)
def test_which_threshold_is_used(fields, adjust, threshold):
    fit = mr_apss(replace(instruments("iv20-null"), **fields), clumping_adjustment=adjust)
    assert fit.extra["threshold"] == pytest.approx(threshold)


def plain_loglik(data, beta, sigma2, tau2, pi):
    effects = np.column_stack([data.beta_exposure, data.beta_outcome])
    se, ld = np.column_stack([data.se_exposure, data.se_outcome]), data.ld_score[:, None, None]
    noise = ld * data.background.Omega + se[:, :, None] * data.background.C * se[:, None, :]
    signal = sigma2 * np.outer([1, beta], [1, beta]) + np.diag([0, tau2])

    def log_density(covariance):
        square = np.einsum("ji,jik,jk->j", effects, np.linalg.inv(covariance), effects)
        cut = ndtri(data.p_threshold / 2) * se[:, 0] / np.sqrt(covariance[:, 0, 0])
        return -(square + np.linalg.slogdet(covariance)[1]) / 2 - np.log(4 * np.pi) - log_ndtr(cut)

    parts = np.log(pi) + log_density(noise + ld * signal), np.log1p(-pi) + log_density(noise)
    return np.logaddexp(*parts).sum()


@pytest.mark.parametrize("seed", range(4))
def test_no_general_optimiser_finds_a_higher_likelihood(seed):
    data = simulated(seed, snps=5000, n=5000)[0].instruments
    fit = mr_apss(data)
    values = [fit.extra[key] for key in ("sigma2", "tau2", "pi")]
    assert plain_loglik(data, fit.estimate, *values) == pytest.approx(fit.extra["loglik"], abs=1e-7)
    rival = minimize(
        lambda v: -plain_loglik(data, v[0], np.exp(v[1]), np.exp(v[2]), expit(v[3])),
        [0, -7, -8, 0],
        bounds=[(-5, 5), (-20, 0), (-30, 0), (-9, 9)],
    )
    assert -rival.fun < fit.extra["loglik"] + 1e-6


def test_is_calibrated_under_its_own_model():
    draws = [simulated(seed, snps=5000, n=5000, beta=0, foreground=0.3) for seed in range(200)]
    fits = [true_background(data.instruments, truth=Truth(0.0, truth)) for data, truth in draws]
    assert 0.015 < np.mean([fit.pvalue < 0.05 for fit in fits]) < 0.1
    assert np.mean([fit.pvalue for fit in fits]) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("seed", range(20))
def test_without_a_foreground_it_answers_and_says_so(seed):
    fit = mr_apss(simulated(seed, snps=10_000, n=10_000, foreground=0)[0].instruments)
    assert fit.extra["converged"]
    assert not fit.extra["identified"]
    assert "barely identified" in fit.message
    assert fit.estimate != 0
    assert fit.pvalue == pytest.approx(2 * ndtr(-abs(fit.estimate / fit.se)), abs=2e-3)


def test_an_estimate_of_zero_has_the_standard_error_of_its_neighbours():
    data = instruments("iv60-causal")
    r_f_hat = mr_apss(data).extra["r_f_hat"]
    at, near = (mr_apss(data, r_f=r_f_hat - gap) for gap in (0, 1e-3))
    assert at.estimate == pytest.approx(0, abs=1e-8)
    assert at.se == pytest.approx(near.se, rel=0.01)


def test_an_indefinite_omega_matters_only_if_an_instrument_inherits_it():
    def with_omega(omega):
        background = Background(np.eye(2), omega)
        return mr_apss(replace(instruments("iv60-causal"), find_background=lambda: background))

    fit = with_omega([[1e-6, 1e-7], [1e-7, -1e-8]])
    assert fit.extra["converged"]
    assert np.isnan(fit.extra["genetic_correlation"])
    with pytest.raises(Skip, match="not positive definite"):
        with_omega([[1e-5, 0], [0, -1e-3]])


def test_p_values_that_underflow_still_give_the_effect():
    data = simulated(0, n=1e7, h2=1e-4, foreground=1)[0]
    strong = data.instruments.take(abs(data.instruments.z_exposure) > 45)
    fit = mr_apss(replace(strong, p_threshold=None))
    assert strong.pvalue_exposure.max() == 0
    assert fit.extra["converged"]
    assert abs(fit.estimate - 0.2) < 3 * fit.se < 0.1
