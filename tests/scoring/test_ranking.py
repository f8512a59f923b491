import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from simkit.scoring.evidence import calibration, rate_bounds
from simkit.scoring.fits import all_fits
from simkit.scoring.ranking import rank_methods
from tests.scoring.tables import failing, gene_run, manifest_of, wald_rows


def rejecting(setting, method, truth, rejected, n=200, start=0):
    """Rows in which the `rejected` replicates from `start` on have a small p-value."""
    estimate = np.zeros(n)
    estimate[start : start + rejected] = 5
    return wald_rows(setting, method, truth, estimate, 1.0)


def ranks(parts, **declared):
    results = pd.concat(parts, ignore_index=True)
    table = rank_methods(results, manifest_of(results, **declared))
    return dict(zip(table["method"], table["rank"].fillna(0), strict=True))


def method(label, false, true, start=0):
    null = rejecting("null", label, 0.0, false)
    return pd.concat([null, rejecting("causal", label, 1.0, true, start=start)])


def test_calibration_comes_before_power_and_inflated_methods_go_by_their_error():
    found = ranks([method("wild", 190, 200), method("loose", 40, 150), method("safe", 10, 20)])
    assert list(found.items()) == [("safe", 1), ("loose", 2), ("wild", 3)]


def test_the_same_gap_is_a_lead_if_paired_and_a_tie_if_not():
    assert ranks([method("a", 10, 100), method("b", 10, 92)]) == {"a": 1, "b": 2}
    assert ranks([method("a", 10, 100), method("b", 10, 92, start=100)]) == {"a": 1, "b": 1}


def test_a_few_replicates_that_agree_are_a_tie():
    def after(n):
        return ranks([rejecting("causal", "a", 1.0, n, n), rejecting("causal", "b", 1.0, 0, n)])

    # Five of five is what the sign test sees with p = 0.0625, and six of six with 0.031.
    assert after(5) == {"a": 1, "b": 1}
    assert after(6) == {"a": 1, "b": 2}


def test_answering_at_one_locus_alone_wins_no_ranking_of_genes(tmp_path):
    run = gene_run(tmp_path, {"picky": 9, "good": 3, "poor": 1})
    rows = run.results
    results = failing(rows, (rows["method"] == "picky") & (rows["replicate"] > 0))
    table = rank_methods(results.assign(pvalue=np.nan), run.manifest)
    assert list(table["method"]) == ["good", "poor", "picky"]
    assert list(table["rank"]) == [1, 2, 3]


def test_an_oracle_and_a_method_that_never_answers_have_no_rank():
    broken = failing(method("broken", 0, 0).reset_index(drop=True), slice(None))
    parts = [method("oracle", 10, 200), broken, method("a", 10, 50)]
    assert ranks(parts, oracle={"oracle": True}) == {"a": 1, "oracle": 0, "broken": 0}


def test_giving_no_pvalues_does_not_put_a_poor_gene_ranking_first(tmp_path):
    run = gene_run(tmp_path, {"silent": 1, "inflated": 4})
    results = run.results.assign(pvalue=np.where(run.results["method"] == "silent", np.nan, 0.0))
    table = rank_methods(results, run.manifest)
    assert list(table["method"]) == ["inflated", "silent"]
    assert list(table["calibration"]) == ["inflated", "untested"]


@pytest.mark.parametrize(
    ("rejected", "n", "expected"),
    [
        (25, 500, "calibrated"),
        (0, 500, "calibrated"),
        (50, 500, "inflated"),
        (5, 50, "undecided"),
        (3, 50, "undecided"),
        (9, 50, "inflated"),
        (0, 2, "undecided"),
    ],
)
def test_calibration_needs_enough_replicates(rejected, n, expected):
    results = rejecting("null", "m", 0.0, rejected, n)
    assert calibration(next(all_fits(results, manifest_of(results)))) == expected


@pytest.mark.parametrize("k", [0, 7, 40])
def test_bounds_on_a_rate_are_clopper_and_pearsons(k):
    expected = binomtest(k, 40).proportion_ci(0.9)
    assert rate_bounds(pd.Series(np.arange(40) < k, dtype=float)) == pytest.approx(expected)
