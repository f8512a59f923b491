import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simkit.runner.study import load_study
from simkit.scenario.model import Scenario
from simkit.support.errors import InputError
from simkit.support.models import checked
from simkit.support.yaml_files import read_yaml
from tests.scenario.values import ANYTHING, KEYS, SMALLEST

CLEAN = """\
description: Größe
design: mr-apss
replicates: 1e2
parameters: {n_exposure: 1e4}
grid:
  r_g: [0, 1e-1]
instruments: {p_threshold: 5e-8}
methods: [ivw, egger]
"""


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return checked(Scenario, read_yaml(path), where=path.name)


def test_exponents_are_numbers(tmp_path):
    read(tmp_path / "a.yaml", CLEAN)
    study = load_study(tmp_path / "a.yaml")
    assert [(s.design.n_exposure, s.design.r_g, s.replicates) for s in study.settings] == [
        (10_000, 0, 100),
        (10_000, 0.1, 100),
    ]
    assert {entry.selection.p_threshold for entry in study.entries} == {5e-8}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "# A title\n---\n\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.rstrip() + "\nplugins:\nseed:",
        CLEAN.replace("5e-8", "5E-08"),
        CLEAN.replace("5e-8", "'5e-8'"),
        CLEAN.replace("[ivw, egger]", "ivw, egger"),
        CLEAN.replace(" [ivw, egger]", "\n- ivw\n- name: egger"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, saved):
    assert read(tmp_path / "a.yaml", saved) == read(tmp_path / "b.yaml", CLEAN)


@given(
    st.dictionaries(
        st.sampled_from("abc"), st.lists(st.integers(), min_size=1, max_size=3, unique=True)
    ),
    st.dictionaries(
        st.text("xyz", min_size=1), st.fixed_dictionaries({"d": st.integers()}), max_size=3
    ),
)
def test_each_combination_is_one_setting(grid, named):
    keys = SMALLEST | {"grid": grid, "settings": named, "parameters": {"d": None, "e": 1}}
    expanded = Scenario(**keys).expanded()
    points = {tuple(each[key] for key in grid) for each in expanded.values()}
    assert len(points) == math.prod(map(len, grid.values()))
    stated = [row["d"] for row in named.values()] or [None]
    assert [each["d"] for each in expanded.values()] == [d for d in stated for _ in points]
    assert all(each["e"] == 1 for each in expanded.values())


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(list(Scenario.model_fields)) | KEYS, ANYTHING, max_size=2))
def test_any_keys_give_a_study_or_a_message(keys):
    with suppress(InputError):
        assert load_study(SMALLEST | keys).settings
