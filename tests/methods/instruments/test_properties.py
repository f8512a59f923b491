"""What must hold on any table."""

import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from simkit.methods.contract import builtin_methods
from simkit.support.errors import Skip
from tests.methods.instruments.tables import NAMES, columns, fit, random_table, view

pytestmark = pytest.mark.filterwarnings("error")

seeds = st.integers(0, 10**6)
tables = st.builds(
    random_table,
    seeds,
    st.integers(4, 60),
    z=st.sampled_from([3.0, 8.0]),
    beta=st.sampled_from([-0.4, 0.0, 0.2]),
    invalid=st.sampled_from([0.0, 0.3]),
)


def answer(name, data, **options):
    try:
        result = fit(name, data, **options)
    except Skip:
        return np.full(4, np.nan)
    return np.array([result.estimate, result.ci_lower, result.ci_upper, result.pvalue])


def same(expected):
    return approx(expected, rel=1e-5, abs=1e-7, nan_ok=True)


def test_all_fourteen_are_registered():
    assert len(NAMES) == 14


@pytest.mark.parametrize("name", NAMES)
@given(tables, seeds)
def test_row_order_does_not_matter(name, data, seed):
    shuffled = data.take(np.random.default_rng(seed).permutation(len(data)))
    assert answer(name, shuffled) == same(answer(name, data))


@pytest.mark.parametrize("name", NAMES)
@given(tables, seeds)
def test_allele_coding_does_not_matter(name, data, seed):
    x, y, sx, sy = columns(data)
    sign = np.random.default_rng(seed).choice([-1, 1], len(x))
    options = {"orient": True} if name == "lasso" else {}
    recoded = view(sign * x, sign * y, sx, sy)
    assert answer(name, recoded, **options) == same(answer(name, data, **options))


@pytest.mark.parametrize("name", NAMES)
@given(tables, st.floats(1e-4, 1e4), st.floats(1e-4, 1e4))
def test_estimates_follow_the_traits_units(name, data, a, b):
    x, y, sx, sy = columns(data)
    sizes = dict.fromkeys(["n_exposure", "n_outcome"], np.full(len(x), 50_000.0))
    before, after = ({"step": 0.01}, {"step": 0.01 * b / a}) if name == "conmix" else ({}, {})
    rescaled = answer(name, view(a * x, b * y, a * sx, b * sy, **sizes), **after)
    original = answer(name, view(x, y, sx, sy, **sizes), **before)
    assert rescaled * [a / b, a / b, a / b, 1] == same(original)


@st.composite
def awkward_tables(draw):
    count, z = draw(st.sampled_from([3, 4, 6, 20])), draw(st.sampled_from([0, 1, 5, 100]))
    beta, invalid = draw(st.sampled_from([0, 0.2, -3])), draw(st.sampled_from([0, 0.3, 1]))
    x, y, sx, sy = columns(random_table(draw(seeds), count, z=z, beta=beta, invalid=invalid))
    later = np.arange(count) >= draw(st.integers(1, count))
    variants = {
        "plain": (x, y, sx, sy),
        "no effect on the exposure": (x * later, y, sx, sy),
        "no effect on the outcome": (x, y * later, sx, sy),
        "rounded": (x.round(2), y.round(2), sx.round(3), sy.round(3)),
        "repeated rows": [np.where(later, column, column[0]) for column in (x, y, sx, sy)],
        "on a line": (x, 0.3 * x, sx, sy),
        "other units": (x / 1e3, y * 1e3, sx / 1e3, sy * 1e3),
    }
    return view(*variants[draw(st.sampled_from(list(variants)))])


@settings(max_examples=200)
@given(awkward_tables())
def test_awkward_tables_get_an_answer_or_a_reason(data):
    for name in NAMES:
        with suppress(Skip):
            result = fit(name, data)
            assert np.isfinite(result.estimate), name
            assert result.ci_lower <= result.estimate <= result.ci_upper, name
            # Limits that span several intervals can hold a 0 that none of them holds.
            if result.extra.get("n_intervals", 1) == 1:
                covers_zero = result.ci_lower <= 0 <= result.ci_upper
                assert covers_zero == (result.pvalue >= 0.05), name
            assert result.se is None or result.se > 0, name


@pytest.mark.parametrize("name", NAMES)
def test_too_few_instruments_are_declined(name):
    fewest = builtin_methods()[name].min_instruments
    with pytest.raises(Skip, match=f"at least {fewest}"):
        fit(name, random_table(1, fewest - 1))


@pytest.mark.parametrize("name", NAMES)
def test_5000_instruments_recover_the_effect_in_little_memory(name):
    fit(name, random_table(1, 30))  # Compilation is not what is measured.
    data = random_table(1, 5000, z=20, invalid=0.05)
    tracemalloc.start()
    try:
        result = fit(name, data)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.estimate == approx(0.2, abs=0.011)
    assert peak < 150e6
