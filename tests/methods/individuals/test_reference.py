"""Each method against the values of its authors' package."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from simkit.views import Individuals
from tests.methods.individuals.people import METHODS

pytestmark = pytest.mark.filterwarnings("error")

FOLDER = Path(__file__).parents[2] / "reference" / "individual"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.fixture(scope="module", params=EXPECTED)
def case(request):
    table = pd.read_csv(FOLDER / f"{request.param}.tsv.gz", sep="\t")
    data = Individuals(exposure=table.exposure, outcome=table.outcome, dosages=table.iloc[:, 2:])
    return lambda name, **options: (METHODS[name](data, **options), EXPECTED[request.param][name])


def agree(fit, expected, tolerance, *names):
    for name in names:
        value = fit.extra[name] if name in fit.extra else getattr(fit, name)
        assert value == approx(expected[name], rel=tolerance, abs=0), name


def invalid(fit):
    return [int(number) for number in fit.extra["invalid"].split()]


def test_tsls(case):
    fit, expected = case("tsls")
    agree(fit, expected, 1e-8, "estimate", "se", "se_hc0", "first_stage_f", "sargan")
    agree(fit, expected, 1e-6, "pvalue")


def test_liml(case):
    fit, expected = case("liml")
    agree(fit, expected, 1e-8, "estimate", "se", "kappa", "se_many")
    agree(fit, expected, 1e-6, "pvalue")


def test_mbtsls(case):
    fit, expected = case("mbtsls")
    agree(fit, expected, 1e-8, "estimate")
    agree(fit, expected, 1e-3, "se", "se_valid", "se_conventional")


def test_tsht(case):
    fit, expected = case("tsht")
    agree(fit, expected, 1e-8, "estimate", "se")
    agree(fit, expected, 1e-6, "pvalue")
    assert fit.extra["n_relevant"] == len(expected["relevant"])
    assert invalid(fit) == sorted(set(expected["relevant"]) - set(expected["valid"]))


def test_sisvive(case):
    fit, expected = case("sisvive")
    agree(fit, expected, 1e-8, "estimate", "cv_error")
    assert fit.extra["penalty"] == approx(expected["lambda"], rel=1e-8)
    assert invalid(fit) == expected["invalid"]
    assert fit.se is fit.pvalue is None


def test_adaptive_lasso(case):
    fit, expected = case("adaptive-lasso")
    agree(fit, expected, 1e-8, "estimate", "se", "median_estimate", "j")
    agree(fit, expected, 1e-6, "pvalue")
    assert invalid(fit) == expected["invalid"]


def test_genius(case):
    fit, expected = case("genius")
    assert fit.se == approx(expected["se_efficient"], rel=1e-5)
    assert fit.extra["converged"]
    assert fit.extra["identified"] == expected["identified"] == (not fit.message)
    agree(*case("genius", se="published"), 1e-5, "estimate", "se")


def test_genius_mawii_finds_the_global_minimum(case):
    fit, expected = case("genius-mawii")
    agree(fit, expected["minimum"], 1e-5, "estimate", "se", "j", "j_at_zero")
    agree(fit, expected, 1e-8, "f_statistic")
    assert fit.extra["identified"] == expected["identified"] == (not fit.message)


def test_misteri(case):
    fit, expected = case("misteri")
    assert fit.extra["identified"] == expected["identified"] == (not fit.message)
    assert fit.extra["neg_loglik"] <= expected["neg_loglik"] + 1e-3
    agree(fit, expected, 1e-3, "three_stage_estimate")
    if expected["identified"]:
        assert fit.estimate == approx(expected["estimate"], abs=0.01 * expected["se"])
        assert fit.extra["confounding"] == approx(expected["gamma"], abs=expected["gamma_se"] / 100)
        agree(fit, expected, 0.01, "se", "kappa")


def test_genius_fits_a_logistic_first_stage_to_a_binary_exposure():
    table = pd.read_csv(FOLDER / "some-invalid.tsv.gz", sep="\t")
    exposed = table.exposure > 1.5
    data = Individuals(exposure=exposed, outcome=table.outcome, dosages=table.iloc[:, 2:])
    from_the_package = {"estimate": 0.9570393316, "se": 0.1488659282}
    agree(METHODS["genius"](data, se="published"), from_the_package, 1e-5, "estimate", "se")
