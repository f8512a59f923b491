import numpy as np
import pandas as pd
import pytest

from simkit.figures.catalogue import chosen
from simkit.figures.claims import Claim
from simkit.figures.source import Source
from simkit.support.errors import InputError
from tests.scoring.tables import failing, mr_run, run_of, wald_rows

BIASES = {"fair": 0, "eager": 0.1, "shy": -0.05}


@pytest.fixture(scope="module")
def source():
    return Source(mr_run(None, BIASES, betas=(0, 0.1), r_gs=(0.1, 0.2), replicates=500))


def verdict(source, **fields):
    return Claim(claim="It is so.", **fields).judge(source)[0]


@pytest.mark.parametrize(
    ("check", "methods", "expected"),
    [
        ("calibrated", ["fair"], "reproduced"),
        ("calibrated", ["fair", "eager"], "not reproduced"),
        ("calibrated", ["fair", "absent"], "inconclusive"),
        ("calibrated", ["eager", "absent"], "not reproduced"),
        ("inflated", ["eager", "shy"], "reproduced"),
        ("inflated", ["fair"], "not reproduced"),
    ],
)
def test_claims_of_calibration(source, check, methods, expected):
    assert verdict(source, check=check, methods=methods, where={"beta": 0}) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"of": "bias", "below": 0}, "reproduced"),
        ({"of": "bias", "above": 0}, "not reproduced"),
        ({"of": "bias", "below": -0.05}, "inconclusive"),
        ({"of": "power", "minus": ["fair", "eager"], "below": 0, "per": ["r_g"]}, "reproduced"),
        ({"of": "power", "minus": ["shy"], "above": 0}, "not reproduced"),
        ({"of": "estimate - truth", "above": -0.06}, "reproduced"),
        ({"of": "no_such_column", "above": 0}, "inconclusive"),
        ({"of": "bias", "below": 0, "where": {"r_g": 0.9}, "per": ["r_g"]}, "inconclusive"),
    ],
)
def test_claims_of_means(source, fields, expected):
    assert verdict(source, check="mean", methods=["shy"], **fields) == expected


def test_a_claim_can_hold_in_one_setting_or_on_average_and_not_in_each():
    noise = np.random.default_rng(0).normal(size=500)
    parts = [wald_rows("a", "m", 0.0, noise + 3, 1.0), wald_rows("b", "m", 0.0, noise - 0.2, 1.0)]
    source = Source(run_of(pd.concat(parts), None))
    assert verdict(source, check="inflated", methods=["m"], settings="any") == "reproduced"
    assert verdict(source, check="inflated", methods=["m"]) == "not reproduced"
    biased = {"check": "mean", "of": "bias", "methods": ["m"], "above": 0}
    assert verdict(source, **biased) == "reproduced"
    assert verdict(source, **biased, per=["setting"]) == "not reproduced"


def test_a_few_replicates_or_none_decide_nothing():
    rows = wald_rows("a", "m", 0.0, [9.0] * 5, 1.0)
    for results in rows, failing(rows, slice(None)):
        source = Source(run_of(results, None))
        assert verdict(source, check="inflated", methods=["m"]) == "inconclusive"
        assert verdict(source, check="mean", of="bias", methods=["m"], above=0) == "inconclusive"


def test_evidence_gives_the_number_its_error_and_its_replicates():
    source = Source(run_of(wald_rows("a", "m", 0.0, [9.0] * 25 + [0.0] * 75, 1.0), None))
    evidence = Claim(claim="", check="calibrated", methods=["m"]).judge(source)[1]
    assert evidence == "m: 0.250 ± 0.043 (a, n = 100) [against]"


def test_a_claim_is_put_to_our_defaults_by_label():
    claim = Claim(claim="", check="mean", of="power", above=0, methods=["old 5e-4"], minus=["ivw"])
    ours = claim.renamed({"old": "new"})
    assert (ours.methods, ours.minus) == (["new 5e-4"], ["ivw"])


def ids(*names):
    return [figure.id for paper in chosen(names) for figure in paper.figures]


def test_figures_are_chosen_by_id_or_group_and_each_simulation_has_a_claim():
    assert ids() == [*(f"S{number}" for number in range(1, 13)), "cammel-3", "cammel-4"]
    assert ids("CaMMEL-4", "s2,S1") == ["S1", "S2", "cammel-4"]
    assert set(ids("all")) >= set(ids("simulation"))
    assert all(figure.claims for paper in chosen() for figure in paper.figures)
    with pytest.raises(InputError, match=r"unknown figure or group 'S99'.*cammel-3"):
        ids("S99")
