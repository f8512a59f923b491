import copy
import shlex
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simkit.runner.study import load_study
from simkit.scenario.overrides import Overrides, parse_assignments
from simkit.support.errors import InputError
from simkit.support.yaml_files import parse_yaml
from tests.scenario.values import ANYTHING, KEYS, SMALLEST


@pytest.mark.parametrize(
    ("text", "value"),
    [("5e-8", 5e-8), ("1e5", 1e5), ("0,0.2", [0, 0.2]), ("[100,200]", [100, 200]), ("no", "no")],
)
def test_values_are_read_as_typed(text, value):
    assert parse_assignments([f"key = {text}"]) == {"key": value}


def test_a_thousands_separator_is_not_taken_for_a_sweep():
    with pytest.raises(InputError, match=r"write 100200 for one number, or '\[100, 200\]'"):
        parse_assignments(["n_overlap=100,200"])
    with pytest.raises(InputError, match="a comma cuts 10,000 in two"):
        parse_assignments(["n_overlap=2500,10,000"])


@pytest.mark.parametrize(
    "stated",
    [
        {},
        {"parameters": {"h2": 0.3}},
        {"grid": {"h2": [0.3, 0.4]}},
        {"settings": [{"name": "a", "h2": 0.3}]},
    ],
)
@pytest.mark.parametrize("value", [0.2, [0.1, 0.2], np.array([0.1, 0.2]), np.float64(0.2)])
def test_a_parameter_takes_effect_wherever_the_scenario_stated_it(stated, value):
    study = load_study(SMALLEST | stated, Overrides(set={"h2": value}))
    assert [setting.design.h2 for setting in study.settings] == np.ravel(value).tolist()


def test_a_change_does_not_reach_through_an_alias():
    text = "instruments: &same {r2: 0.1}\nmethods: [{name: ivw, instruments: *same}]"
    changed = Overrides(set={"instruments.r2": 0.5}).applied_to(parse_yaml(text, where="text"))
    assert changed["instruments"] == {"r2": 0.5}
    assert changed["methods"][0]["instruments"] == {"r2": 0.1}


def test_methods_are_chosen_by_label_or_name_and_keep_their_entries():
    strict = {"name": "ivw", "label": "strict", "instruments": {"r2": 0.001}}
    chosen = Overrides(methods=["egger", "strict"]).applied_to({"methods": [strict, "raps"]})
    assert chosen["methods"] == [{"name": "egger"}, strict | {"options": {}}]


TYPED = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(-1e30, 1e30)
    | st.text(st.characters(codec="ascii"))
)


@settings(max_examples=100)
@given(
    TYPED | st.sampled_from(["true", "Null", "1e5", "a, b", "a: b"]) | st.lists(TYPED, max_size=3)
)
def test_the_printed_arguments_give_the_same_values(value):
    option, assignment = shlex.split(Overrides(set={"key": value}).as_arguments())
    assert option == "--set"
    assert parse_assignments([assignment]) == {"key": value}


@settings(max_examples=150)
@given(
    st.dictionaries(KEYS, ANYTHING, max_size=1),
    st.dictionaries(st.lists(KEYS, min_size=1, max_size=3).map(".".join), ANYTHING, max_size=2),
    st.none() | st.lists(KEYS, max_size=2),
)
def test_any_overrides_give_a_study_or_a_message_and_alter_no_original(keys, changes, methods):
    original = SMALLEST | keys
    before = repr(copy.deepcopy(original))
    with suppress(InputError):
        load_study(original, Overrides(set=changes, methods=methods))
    assert repr(original) == before


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("2:1-120,000,000", "2:1-120000000"),
        ("1,chr2:20,000-30,000,22", [1, "chr2:20000-30000", 22]),
    ],
)
def test_commas_in_a_position_do_not_cut_a_region(text, region):
    assert parse_assignments([f"genotypes.region={text}"]) == {"genotypes.region": region}


@pytest.mark.parametrize(
    ("region", "message"),
    [("[2:1-120,000,000]", "write positions without commas"), ("2:9-1", "ends before it starts")],
)
def test_a_region_that_cannot_be_meant_is_refused(region, message):
    genotypes = parse_yaml(f"path: x\nregion: {region}", where="test")
    with pytest.raises(InputError, match=message):
        load_study(SMALLEST | {"genotypes": genotypes})


def test_only_keys_of_genotypes_and_plugins_are_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    changes = {"covariates": "age", "genotypes.covariates": "small"}
    assert Overrides(set=changes).applied_to({"genotypes": ["a", "b"]}) == {
        "parameters": {"covariates": "age"},
        "genotypes": {"path": ["a", "b"], "covariates": str(tmp_path / "small")},
    }
