import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp

from simkit.methods.genome_wide import cause_nuisance
from simkit.methods.genome_wide.cause import cause, cause_given
from simkit.methods.genome_wide.cause_nuisance import Nuisance, fit_nuisance
from simkit.support.errors import Skip
from simkit.views import Instruments
from tests.methods.genome_wide.cases import EXPECTED, GENOME_WIDE, effects_of, reference, simulated

pytestmark = pytest.mark.filterwarnings("error")


def nuisance_of(values):
    return Nuisance(*(np.array(values[key], float) for key in ("S1", "S2", "pi")), values["rho"])


def assert_close(fit, expected, estimate=0.01, se=0.005, z=0.02):
    assert fit.estimate == pytest.approx(expected["estimate"], abs=estimate * expected["se"])
    assert fit.se == pytest.approx(expected["se"], rel=se)
    assert fit.extra["z"] == pytest.approx(expected["z"], abs=z)
    assert fit.extra["converged"]


def plain_log_f(data, nuisance, slope):
    x, y, s, t = data.beta_exposure, data.beta_outcome, data.se_exposure, data.se_outcome
    a, b = nuisance.sd_exposure[:, None] ** 2, nuisance.sd_outcome[:, None] ** 2
    xx, xy, yy = a + s**2, slope * a + nuisance.rho * s * t, b + slope**2 * a + t**2
    determinant = xx * yy - xy**2
    square = (yy * x**2 - 2 * xy * x * y + xx * y**2) / determinant
    densities = -(square + np.log(determinant)) / 2 - np.log(2 * np.pi)
    return logsumexp(densities, b=nuisance.weights[:, None], axis=0)


@pytest.mark.parametrize("case", GENOME_WIDE)
def test_matches_the_authors_package_from_end_to_end(case):
    data, expected = reference(case, "clump.cause"), EXPECTED[case]["cause"]
    fit, nuisance = cause(data), fit_nuisance(data.standardised)
    assert_close(fit, expected, estimate=0.03, se=0.03, z=0.2)
    assert_allclose(
        [fit.ci_lower, fit.ci_upper], expected["causal"]["gamma"][1:], atol=0.05 * fit.se
    )
    assert fit.extra["rho"] == pytest.approx(expected["nuisance"]["rho"], abs=0.002)
    assert fit.extra["sharing_eta"] == pytest.approx(expected["sharing"]["eta"][0], abs=0.01)
    assert fit.extra["sharing_q"] == pytest.approx(expected["sharing"]["q"][0], abs=0.01)
    assert plain_log_f(data, nuisance, 0).sum() == pytest.approx(
        expected["nuisance"]["loglik"], abs=1
    )


@pytest.mark.parametrize("case", GENOME_WIDE)
def test_matches_fine_quadrature_given_the_nuisance_values(case):
    expected = EXPECTED[case]["cause"]
    fit = cause_given(reference(case, "clump.cause").instruments, nuisance_of(expected["nuisance"]))
    assert_close(fit, expected["exact"])
    assert fit.pvalue == pytest.approx(expected["exact"]["pvalue"], abs=0.005)


def test_matches_on_bmi_and_type_2_diabetes_within_its_memory(real_data):
    folder = real_data / "bmi-t2d-cause"
    variants = Instruments(**effects_of(pd.read_csv(folder / "variants.tsv.gz", sep="\t")))
    nuisance = nuisance_of(json.loads((folder / "nuisance.json").read_text()))
    expected = json.loads((folder / "expected.json").read_text())["every-tenth"]["cause"]
    tenth = cause_given(variants.take(np.arange(0, len(variants), 10)), nuisance)
    assert_close(tenth, expected["exact"])
    assert_close(tenth, expected, estimate=0.03, se=0.03, z=0.2)
    tracemalloc.start()
    whole = cause_given(variants, nuisance)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_close(whole, {"estimate": 0.09414, "se": 0.00630, "z": -5.348})
    assert peak < 100e6


def test_a_strong_shared_factor_gives_what_a_plain_grid_gives():
    rng, count = np.random.default_rng(1), 80
    direct, se = rng.normal(0, 0.05, count), np.full(count, 0.005)
    slope = 0.1 + 0.8 * (rng.random(count) < 0.3)
    x, y = rng.normal([direct, slope * direct], se)
    data = Instruments(beta_exposure=x, se_exposure=se, beta_outcome=y, se_outcome=se)
    nuisance = Nuisance(np.array([0.05]), np.array([0.0]), np.array([1.0]), 0.0)
    sd = np.abs(y / x)[data.pvalue_exposure < 1e-3].max() / 1.96

    slopes, q = np.arange(-20, 121) / 100, (np.arange(20)[:, None] + 0.5) / 20
    f = np.exp([plain_log_f(data, nuisance, slope) for slope in slopes])
    likelihood = (1 - q) * f[:, None, None] + q * f[None, :, None]  # γ, γ + η, q, variant
    prior = -(slopes[:, None] ** 2 + (slopes - slopes[:, None]) ** 2)[..., None] / (2 * sd**2)
    log_mass = np.log(likelihood).sum(axis=-1) + prior + 9 * np.log1p(-q.ravel())

    def left_out(rows):
        mass = np.exp(log_mass[rows] - logsumexp(log_mass[rows]))
        return -np.log(np.einsum("gdq,gdqj->j", mass, 1 / likelihood[rows]))

    difference = left_out(slopes == 0) - left_out(slice(None))
    cumulative = np.exp(logsumexp(log_mass, axis=(1, 2)) - logsumexp(log_mass)).cumsum()
    median, lower, upper = np.interp([0.5, 0.025, 0.975], cumulative, slopes + 0.005)
    z = difference.mean() / difference.std(ddof=1) * np.sqrt(count)
    expected = {"estimate": median, "se": (upper - lower) / 3.92, "z": z}
    assert_close(cause_given(data, nuisance), expected, estimate=0.03, se=0.05)


@pytest.mark.parametrize("seed", range(2))
def test_binning_changes_little_when_sample_sizes_vary(seed, monkeypatch):
    n = np.random.default_rng(seed).uniform(4000, 20_000, (2, 20_000))
    data, _ = simulated(seed, n=n)
    binned = cause(data)
    monkeypatch.setattr(cause_nuisance, "_bin", lambda _, values: (np.ones(len(data)), values))
    exact = cause(replace(data))
    assert_close(binned, {"estimate": exact.estimate, "se": exact.se, **exact.extra})
    assert binned.extra["rho"] == pytest.approx(exact.extra["rho"], abs=0.001)


@pytest.mark.parametrize("seed", range(10))
def test_pure_noise_is_no_evidence(seed):
    fit = cause(simulated(seed, h2=1e-9, foreground=0)[0])
    assert fit.extra["converged"]
    assert fit.pvalue > 0.05
    assert fit.ci_lower < fit.estimate < fit.ci_upper


def test_without_effects_on_the_exposure_it_is_not_identified():
    nothing = Nuisance(np.zeros(1), np.zeros(1), np.ones(1), 0.0)
    fit = cause_given(reference("gw-cause-null").instruments, nothing)
    assert (fit.pvalue, fit.extra["identified"]) == (1, False)
    assert fit.estimate == pytest.approx(0, abs=0.01 * fit.se)


def test_says_what_the_data_lack():
    data = reference("gw-cause-null", "clump.cause")
    with pytest.raises(Skip, match="CAUSE needs genome-wide data"):
        cause(data.take(np.arange(500)))
    weak = replace(data.instruments, beta_exposure=data.instruments.se_exposure)
    with pytest.raises(Skip, match="at least 5 variants with p <"):
        cause(replace(data, find_instruments=lambda _: weak))
