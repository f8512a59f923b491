from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, ncx2, norm

import simkit
from simkit.scoring.contract import builtin_metrics
from simkit.scoring.summary import summarise
from tests.scoring.tables import CASES, failing, gene_run, locus_rows, manifest_of, wald_rows


def scores(results, extra=(), **declared):
    summary = summarise(results, manifest_of(results, **declared), extra)
    return summary[summary["setting"] == results["setting"].iloc[-1]].set_index("metric")


def normal_rows(truth=0.0, bias=0.0, n=200, seed=0, setting="s", spread=0.1):
    estimates = np.random.default_rng(seed).normal(truth + bias, spread, n)
    return wald_rows(setting, "m", truth, estimates, 0.1)


def test_values_and_errors_are_those_of_morris_white_and_crowther():
    found = scores(wald_rows("s", "m", 1.0, [1.0, 2.0, 3.0, 6.0], np.array([1.0, 1.0, 2.0, 2.0])))
    spread = np.sqrt(14 / 3)
    expected = {
        "bias": (2, spread / 2),
        "empirical_se": (spread, spread / np.sqrt(6)),
        "model_se": (np.sqrt(2.5), np.sqrt(3 / (4 * 4 * 2.5))),
        "rmse": (np.sqrt(7.5), np.std([0, 1, 4, 25], ddof=1) / 2 / (2 * np.sqrt(7.5))),
        "coverage": (0.75, np.sqrt(0.75 * 0.25 / 4)),
        "power": (0.5, 0.25),
    }
    for name, pair in expected.items():
        assert tuple(found.loc[name, ["value", "mcse"]]) == pytest.approx(pair), name
    assert found.loc["median_bias", "value"] == 1.5
    assert found.loc["ci_width", "value"] == pytest.approx(3 * 1.959964)


def test_a_biased_normal_estimator_scores_as_theory_says():
    null, causal = normal_rows(0, 0.1, 20_000), normal_rows(0.2, 0.1, 20_000, 1, "t")
    found = pd.concat([scores(null), scores(pd.concat([null, causal]), nulls={"t": "s"})])
    theory = {
        "type1_error": ncx2.sf(chi2.isf(0.05, 1), 1, 1),
        "power": ncx2.sf(chi2.isf(0.05, 1), 1, 9),
        "power_adjusted": ncx2.sf(ncx2.isf(0.05, 1, 1), 1, 9),
        "lambda_gc": ncx2.median(1, 1) / chi2.median(1),
        "coverage": norm.cdf(0.96) - norm.cdf(-2.96),
        "rmse": 0.1 * np.sqrt(2),
        "median_bias": 0.1,
    }
    for name, value in theory.items():
        rows = found.loc[[name]]
        assert (abs(rows["value"] - value) < 3.5 * rows["mcse"]).all(), name


def test_each_monte_carlo_se_is_the_spread_of_its_metric_between_studies():
    parts = [normal_rows(0, 0.05, seed=i, setting=f"null {i}") for i in range(150)]
    parts += [normal_rows(0.2, 0.05, seed=1000 + i, setting=f"causal {i}") for i in range(150)]
    results = pd.concat(parts)
    nulls = {f"causal {i}": f"null {i}" for i in range(150)}
    summary = summarise(results, manifest_of(results, nulls=nulls))
    metrics = summary.groupby("metric").agg(spread=("value", "std"), mcse=("mcse", "mean"))
    ratio = (metrics["mcse"] / metrics["spread"]).drop(["seconds", "model_se", "ci_width"])
    assert len(ratio) == 9
    assert ratio.between(0.8, 1.25).all(), ratio


@pytest.mark.parametrize("name", [name for name in CASES if name != "two-replicates"])
def test_signed_auprc_matches_the_worked_cases(name):
    found = scores(locus_rows(CASES[name]))["value"].get("auprc")
    assert found == pytest.approx(CASES[name]["auprc"], abs=1e-12)


def test_auprc_leaves_out_a_locus_with_no_causal_gene_and_counts_no_answer_as_0():
    cases = [*CASES["two-replicates"]["replicates"], CASES["no-causal-gene"], CASES["perfect"]]
    rows = locus_rows(*cases)
    found = scores(failing(rows, rows["replicate"] == 3)).loc["auprc"]
    expected = np.mean([1, 0.5, 0]), 0.5 / np.sqrt(3), 3, 1
    assert tuple(found[["value", "mcse", "n_used", "n_failed"]]) == pytest.approx(expected)


def test_a_gene_without_a_score_comes_last():
    case = {"score": [np.nan, 1, 2], "estimate": [1, 1, 1], "beta": [1, 0, 0]}
    assert scores(locus_rows(case)).loc["auprc", "value"] == pytest.approx(1 / 3)


def test_copies_of_a_gene_add_no_precision():
    one = normal_rows()
    many = pd.concat([one.assign(gene=f"g{gene}") for gene in range(10)])
    columns = ["value", "mcse", "n_used"]
    for name in "type1_error", "bias", "coverage", "rmse":
        assert list(scores(many).loc[name, columns]) == pytest.approx(
            list(scores(one).loc[name, columns])
        )


def test_genes_give_both_rates_and_no_bias(tmp_path):
    found = gene_run(tmp_path, {"m": 2}, settings=["a"], replicates=400).summary.set_index("metric")
    assert found.loc["type1_error", "value"] == pytest.approx(0.05, abs=0.01)
    assert found.loc["power", "value"] == pytest.approx(0.516, abs=0.05)
    assert not {"bias", "rmse", "coverage"} & set(found.index)


def test_a_failed_fit_detects_nothing_and_blanks_nothing():
    found = scores(failing(normal_rows(1.0, n=10), [0, 1]))
    assert found[["value", "mcse"]].notna().all(axis=None)
    assert set(found["n_failed"]) == {2}
    assert tuple(found.loc["power", ["value", "n_used"]]) == (0.8, 10)
    assert set(found["n_used"].drop("power")) == {8}


def test_a_method_that_always_fails_still_shows():
    found = scores(failing(normal_rows(n=5), slice(None))).loc["type1_error"]
    assert np.isnan(found["value"])
    assert (found["n_used"], found["n_failed"]) == (0, 5)


def test_rates_come_from_the_methods_own_pvalue():
    found = scores(normal_rows(bias=5).assign(pvalue=0.5))
    assert found.loc["type1_error", "value"] == 0


def test_only_the_metrics_that_apply_are_given():
    null = normal_rows()
    bare = failing(normal_rows(0.2), [0]).assign(
        se=np.nan, pvalue=np.nan, ci_lower=np.nan, ci_upper=np.nan
    )
    assert set(scores(bare).index) == {"bias", "median_bias", "empirical_se", "rmse", "seconds"}
    assert set(scores(null.assign(truth=np.nan)).index) == {"model_se", "ci_width", "seconds"}
    assert set(scores(null).index) - set(scores(null, one_sided={"m": True}).index) == {"lambda_gc"}
    assert set(scores(null).index) - set(scores(null, estimand={"m": "gcp"}).index) == {
        *("bias", "median_bias", "rmse", "coverage")
    }
    assert scores(null, oracle={"m": True})["oracle"].all()


def test_the_truth_may_differ_between_replicates():
    truth = np.array([0, 0, 5, -5, np.nan])
    found = scores(wald_rows("s", "m", truth, [0.1, 3, 5.1, -4.9, 9], 1.0))
    assert tuple(found.loc["type1_error", ["value", "n_used"]]) == (0.5, 2)
    assert tuple(found.loc["power", ["value", "n_used"]]) == (1, 2)
    assert found.loc["empirical_se", "value"] == pytest.approx(1.45)


@pytest.mark.filterwarnings("error")
def test_an_infinite_se_covers_and_is_left_out_of_widths_and_a_pvalue_of_zero_counts():
    found = scores(wald_rows("s", "m", 0.0, [100.0, 100, 100], np.array([1, 1, np.inf])))
    assert found.loc["coverage", "value"] == pytest.approx(1 / 3)
    assert tuple(found.loc["model_se", ["value", "n_used", "n_failed"]]) == (1, 2, 0)
    assert found.loc["ci_width", "n_used"] == 2
    assert 1000 < found.loc["lambda_gc", "value"] < np.inf


def test_a_users_metric_gets_an_error_and_the_counts():
    @simkit.metric("mae", needs=["estimate"], truth="known")
    def mae(fits):
        return abs(fits.estimate - fits.truth)

    found = scores(failing(wald_rows("s", "m", 0.0, [1.0, -3, 9], 1.0), [2]), [mae]).loc["mae"]
    assert tuple(found[["value", "mcse", "n_used", "n_failed"]]) == (2, 1, 2, 1)


def test_a_broken_metric_is_named():
    broken = simkit.metric("broken")(lambda fits: fits.estimat)
    with pytest.raises(simkit.InputError, match=r"metric broken .* no column 'estimat'"):
        scores(normal_rows(), [broken])


def test_the_docs_define_every_metric():
    docs = (Path(__file__).parents[2] / "docs/metrics.md").read_text()
    assert [name for name in builtin_metrics() if f"`{name}`" not in docs] == []


@given(
    rows=st.lists(
        st.tuples(st.floats(-5, 5), st.floats(0.01, 5), st.booleans()), min_size=2, max_size=30
    ),
    truth=st.sampled_from([0.0, 0.3]),
    order=st.randoms(),
)
def test_scores_are_in_range_and_ignore_the_order_of_rows(rows, truth, order):
    estimate, se, failed = map(np.array, zip(*rows, strict=True))
    results = failing(wald_rows("s", "m", truth, estimate, se), failed)
    found = scores(results)
    shuffled = scores(results.iloc[order.sample(range(len(rows)), len(rows))])
    pd.testing.assert_frame_equal(found, shuffled)
    assert (found["n_failed"] == failed.sum()).all()
    assert not (found["mcse"] < 0).any()
    shares = found["value"].filter(["type1_error", "power", "coverage"]).dropna()
    assert shares.between(0, 1).all()
    assert not found.loc["rmse", "value"] < abs(found.loc["bias", "value"]) - 1e-9


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.sampled_from([-1, 0, 1]), st.sampled_from([-1, 0, 1])),
        min_size=1,
        max_size=12,
    ).filter(lambda genes: any(beta for *_, beta in genes))
)
def test_auprc_is_its_definition(genes):
    hit = [estimate * beta > 0 for _, estimate, beta in genes]
    score, estimate, beta = map(np.array, zip(*genes, strict=True))
    shares = [np.mean(hit, where=score >= own) for own in score[hit]]
    found = scores(locus_rows({"score": score, "estimate": estimate, "beta": beta}))
    assert found.loc["auprc", "value"] == pytest.approx(sum(shares) / np.count_nonzero(beta))


def test_a_locus_method_that_always_fails_finds_nothing():
    rows = locus_rows(CASES["perfect"], CASES["all-tied"])
    found = scores(failing(rows, slice(None))).loc["auprc"]
    assert tuple(found[["value", "n_used", "n_failed"]]) == (0, 2, 2)


def test_adjusted_power_has_the_size_alpha_even_with_few_nulls():
    # Four nulls at their expected places. The least of them, as the critical value, has size 0.2.
    null = normal_rows(n=4).assign(pvalue=[0.2, 0.4, 0.6, 0.8])
    uniform = normal_rows(1.0, n=100, setting="t").assign(pvalue=(np.arange(100) + 0.5) / 100)
    found = scores(pd.concat([null, uniform]), nulls={"t": "s"})
    assert found.loc["power_adjusted", "value"] == pytest.approx(0.05)


def test_ties_do_not_reach_from_one_replicate_into_the_next():
    rows = locus_rows(*[CASES["all-tied"]] * 3)
    assert scores(rows[::-1]).loc["auprc", "value"] == pytest.approx(0.2)
