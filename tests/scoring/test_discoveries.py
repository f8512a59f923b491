"""Discovered edges, on a table small enough to score by hand."""

import numpy as np
import pandas as pd
import pytest

from simkit.results.manifest import Manifest, MethodRecord, SettingRecord
from simkit.scoring.summary import summarise

COLUMNS = "exposure", "outcome", "truth", "estimate", "pvalue", "n_instruments", "ldsc_r_g"
# Eight pairs of traits put the level at 0.00625.
PAIRS = [
    ("a", "b", 0.3, 0.9, 1e-9, 10, 0.3),  # found
    ("b", "a", 0.0, 0.1, 1e-8, 10, 0.3),  # false
    ("a", "c", -0.2, -0.7, 0.006, 10, np.nan),  # found
    ("c", "a", 0.0, 0.7, 0.007, 10, np.nan),  # short of the level
    ("b", "c", 0.1, -0.1, 0.01, 10, 0.1),  # short of it, with the wrong sign
    ("c", "b", 0.0, 0.1, 1e-12, 3, 0.1),  # too few instruments
    ("a", "d", np.nan, 1.0, 0.0, 10, -0.75),  # too alike
    ("d", "a", 0.2, np.nan, np.nan, 10, 0.1),  # no answer
    ("a", "control", 0.0, 0.5, 1e-20, 10, 0.0),
    ("b", "control", 0.0, np.nan, np.nan, 0, 0.0),
]


def scores(truth_known=True, column="value", **method):
    rows = pd.DataFrame(PAIRS, columns=COLUMNS).reset_index(names="replicate")
    rows = rows.assign(setting="s", method="m", negative_control=rows["outcome"] == "control")
    rows["status"] = np.where(rows["pvalue"].isna(), "skipped", "ok")
    rows["truth"] = rows["truth"].where(rows["negative_control"] | truth_known)
    manifest = Manifest(
        **{"name": "n", "design": "phenome", "replicates": len(rows)},
        settings=[SettingRecord(name="s", parameters={})],
        methods=[MethodRecord(label="m", name="m", view="Instruments", **method)],
    )
    return summarise(rows, manifest).set_index("metric")[column]


def test_discoveries_follow_the_papers_rule_and_false_ones_have_no_effect():
    assert list(scores()[["discoveries", "false_discoveries"]]) == [3, 1]


def test_negative_controls_count_neither_as_used_nor_as_failed():
    names = ["discoveries", "false_discoveries", "edge_auprc"]
    assert list(scores(column="n_used")[names]) == [8, 8, 7]
    assert list(scores(column="n_failed")[names]) == [1, 1, 1]


def test_auprc_counts_a_wrong_sign_and_no_answer_as_missed():
    # Of four effects, two are hit: first and third in the order of p-values.
    assert scores()["edge_auprc"] == pytest.approx((1 / 1 + 2 / 3) / 4)


def test_lcv_has_one_test_for_both_directions_and_needs_a_large_gcp():
    found = scores(estimand="gcp")
    assert list(found[["discoveries", "false_discoveries"]]) == [2, 1]
    assert "edge_auprc" not in found


def test_a_pair_with_an_effect_the_other_way_is_no_null_of_lcv():
    # Of four pairs with no effect, only the control has none backwards.
    assert scores(column="n_used")["type1_error"] == 4
    assert scores(column="n_used", estimand="gcp")["type1_error"] == 1


def test_real_data_have_discoveries_but_no_false_ones():
    found = scores(truth_known=False)
    assert found["discoveries"] == 3
    assert not {"false_discoveries", "edge_auprc"} & set(found.index)
