import numpy as np
import pandas as pd
import pytest

import simkit
from simkit.support.yaml_files import read_yaml
from tests.plugins.tools import TABLE
from tests.tiny import tiny_scenario


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    return tiny_scenario(tmp_path_factory.mktemp("arguments"))


@pytest.mark.parametrize(
    ("arguments", "n_fits"),
    [
        ({}, 8),
        ({"set": ["beta=0,0.1,0.2"]}, 24),
        ({"set": "beta=0,0.1"}, 16),
        ({"set": {"beta": pd.Series([0, 0.1])}}, 16),
        ({"shard": (1, 2)}, 4),
        ({"methods": "ivw, egger, raps,"}, 12),
        ({"methods": np.array(["raps"])}, 4),
        ({"replicates": np.int64(3), "jobs": "1", "plugins": None}, 6),
    ],
    ids=str,
)
def test_arguments_are_taken_as_they_were_meant(scenario, tmp_path, arguments, n_fits):
    assert simkit.run(scenario, out=tmp_path, dry_run=True, **arguments).n_fits == n_fits


@pytest.mark.parametrize("values", [np.linspace(0, 2, 3), range(3)])
def test_a_mapping_s_grid_may_hold_any_sequence(scenario, tmp_path, values):
    keys = read_yaml(scenario) | {"grid": {"beta": values}}
    (study,) = simkit.run(keys, out=tmp_path, dry_run=True).studies
    assert [setting.design.beta for setting in study.settings] == [0, 1, 2]


def test_a_number_may_be_text():
    as_text, as_number = (simkit.fit(TABLE, "ivw", p_threshold=p) for p in ("1e-12", 1e-12))
    assert as_text["n_instruments"].item() == as_number["n_instruments"].item() < 30


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "message"),
    [
        ("run", [3], {}, "scenario: should be a valid string or a path"),
        ("run", ["quickstart"], {"set": ["r_g"]}, "set: r_g: write KEY=VALUE"),
        ("run", ["quickstart"], {"jobs": 1.5}, "jobs: should be a valid integer; got 1.5"),
        ("fit", [TABLE, None], {}, "methods: should be a valid string or a function"),
        ("fit", [TABLE, "ivw"], {"p_threshold": "low"}, "p_threshold: should be a valid number"),
        ("simulate", ["quickstart"], {"replicate": "x"}, "replicate: should be a valid integer"),
        ("check_method", ["ivw"], {"plugins": 3}, "plugins: should be a valid string or a path"),
    ],
)
def test_a_wrong_type_is_named(name, arguments, keywords, message):
    with pytest.raises(simkit.InputError, match=f"^simkit.{name}: {message}"):
        getattr(simkit, name)(*arguments, **keywords)
