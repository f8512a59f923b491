from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from simkit.gwas import ldsc
from simkit.support.errors import Skip
from simkit.views import Background
from tests.methods.genome_wide.cases import EXPECTED, GENOME_WIDE, reference, simulated

pytestmark = pytest.mark.filterwarnings("error")

CASE = "gw-apss-causal"
ROW = np.arange(47_049)
VARYING_N = 20_000 - 500 * (ROW % 10), 40_000 - 1000 * (ROW % 7)


@pytest.mark.parametrize(
    ("case", "key", "n", "fixed"),
    [
        *[(case, "ldsc", (20_000, 20_000), False) for case in GENOME_WIDE],
        (CASE, "ldsc-fixed-intercept", (20_000, 20_000), True),
        (CASE, "ldsc-varying-n", VARYING_N, False),
    ],
)
def test_matches_the_authors_package(case, key, n, fixed):
    fit, expected = reference(case, n=n).regression(fixed_intercepts=fixed), EXPECTED[case][key]
    assert_allclose([fit.r_g, fit.r_g_se], [expected["estimate"], expected["se"]], rtol=1e-8)
    assert_allclose(fit.intercepts, expected["C"], rtol=1e-8)
    no_error_if_fixed = np.nan_to_num(np.array(expected["C_se"], float))
    assert_allclose(fit.intercepts_se, no_error_if_fixed, rtol=1e-8)
    assert_allclose(fit.covariance, expected["gencov"], rtol=1e-8)
    assert_allclose(fit.covariance_se, expected["gencov_se"], rtol=1e-8)
    assert_allclose(fit.background.Omega, expected["Omega"], rtol=1e-8)


def test_recovers_the_truth_with_standard_errors_that_match_the_spread():
    draws = [simulated(seed, snps=5000, n=5000, foreground=0) for seed in range(100)]
    fits = [data.regression(cut=None) for data, _ in draws]
    truth = draws[0][1]
    for name, true in ("intercepts", truth.C), ("covariance", truth.Omega * 5000):
        values = np.array([getattr(fit, name) for fit in fits])
        assert (abs(values.mean(axis=0) - true) < 3.5 * values.std(axis=0) / 10).all()
        errors = np.mean([getattr(fit, f"{name}_se") for fit in fits], axis=0)
        assert_allclose(errors, values.std(axis=0), rtol=0.25)


def test_one_trait_gives_what_it_gives_in_a_pair():
    data = reference(CASE)
    alone = ldsc.heritability(data.z_exposure, data.n_exposure, data.ld_score, cut=None)
    pair = data.regression(cut=None)
    assert_allclose(
        alone, [pair.h2[0], pair.h2_se[0], pair.intercepts[0, 0], pair.intercepts_se[0, 0]]
    )


def test_a_negative_heritability_stands_and_has_no_correlation():
    data, _ = simulated(0, h2=1e-9, foreground=0)
    fit = replace(data, beta_outcome=data.beta_outcome * data.ld_score**-0.1).regression()
    assert fit.h2[1] < 0
    assert np.isnan(fit.r_g)


def test_a_known_background_replaces_the_regression():
    known = Background(np.eye(2), np.zeros((2, 2)))
    assert replace(reference(CASE), find_background=lambda: known).background is known
    assert_allclose(reference(CASE).background.C, EXPECTED[CASE]["ldsc"]["C"], rtol=1e-8)


def test_snps_past_the_limits_or_without_an_ld_score_are_left_out_with_m_unchanged():
    data = reference(CASE)
    kept = (data.z_exposure**2 < 40) & (data.z_outcome**2 < 35) & (ROW % 50 > 0)
    limited = replace(
        data, chi2_limits=(40, 35), ld_score=np.where(ROW % 50, data.ld_score, np.nan)
    )
    expected = replace(data.take(kept), n_snps=len(data)).regression()
    assert_allclose(limited.regression().covariance, expected.covariance)
    assert_allclose(data.background_of(kept).Omega, expected.background.Omega)
    assert [ldsc.chi2_limit(np.full(3, n)) for n in (20_000, 500_000)] == [80, 500]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: data.take(ROW[:300]), "genome-wide data: at least 1,000 SNPs, and has 300"),
        (lambda data: data.take(abs(data.z_exposure) > 2), "look selected"),
        (lambda data: replace(data, ld_score=np.ones(len(data))), "LD scores that vary"),
        (lambda data: replace(data, ld_score=None), "needs LD scores"),
    ],
)
def test_says_what_the_data_lack(change, reason):
    with pytest.raises(Skip, match=reason):
        change(reference(CASE)).regression()
