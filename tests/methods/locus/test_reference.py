"""The seven methods against MendelianRandomization, lm and zqtl, from the cases' files."""

import json
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

from simkit.inputs.locus import read_locus
from simkit.methods.contract import builtin_methods
from tests.methods.locus.cases import CAMMEL, REFERENCE

EXPECTED = json.loads((REFERENCE / "expected.json").read_text())

pytestmark = [pytest.mark.parametrize("case", EXPECTED), pytest.mark.filterwarnings("error")]


@cache
def fit(case, name):
    locus = read_locus(REFERENCE / case)
    assert list(locus.genes) == EXPECTED[case][name]["genes"]
    return builtin_methods()[name](locus)


@pytest.mark.parametrize("name", ["stwas", "ivw-ld", "egger-ld", "otwas"])
def test_closed_forms(case, name):
    found, expected = fit(case, name), EXPECTED[case][name]
    assert_allclose(found.estimate / found.se, expected["statistic"], rtol=0, atol=1e-8)
    assert_allclose(found.extra["score"], expected["score"], rtol=0, atol=1e-8)
    assert found.extra.get("ld_rank") == expected.get("rank")
    if name != "stwas":
        assert_allclose(found.estimate, expected["estimate"], rtol=1e-6)
        assert_allclose(found.se, expected["se"], rtol=1e-6)


@pytest.mark.parametrize("name", CAMMEL)
def test_cammel_agrees_with_an_independent_version_of_its_algorithm(case, name):
    found, expected = fit(case, name), EXPECTED[case][name]["recipe"]
    assert_allclose(found.extra["score"], expected["score"], rtol=0, atol=1e-4)
    assert_allclose(found.estimate, expected["estimate"], rtol=0, atol=1e-4)
    for count in {"n_factors", "n_kept"} & set(expected):
        assert found.extra[count] == expected[count]
    assert found.extra["converged"]


@pytest.mark.parametrize("name", CAMMEL)
def test_cammel_agrees_with_zqtl(case, name):
    found, expected = fit(case, name), EXPECTED[case][name]
    top = np.argmax(expected["score"])
    assert np.argmax(found.extra["score"]) == top
    assert np.sign(found.estimate[top]) == np.sign(expected["estimate"][top])
    assert np.corrcoef(found.estimate, expected["estimate"])[0, 1] >= 0.95
