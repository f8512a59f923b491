"""What must not change an answer, and what must change it in a known way."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from simkit.methods.individuals import reduced_form
from tests.methods.individuals.people import METHODS, misteri_people, people

pytestmark = pytest.mark.filterwarnings("error")

every_method = pytest.mark.parametrize("name", METHODS)
few = settings(max_examples=8)
seeds = st.integers(0, 10_000)
units = st.sampled_from([1e-6, -0.01, -1.0, 3.0, 1e5])


def suited(name, seed):
    return misteri_people(seed, n=1500) if name == "misteri" else people(seed, spread=0.1)


def assert_same(name, data, changed, factor=1):
    before, after = METHODS[name](data), METHODS[name](changed)
    assert after.estimate == approx(before.estimate * factor, rel=1e-6, abs=0)
    if before.se is not None:
        assert after.se == approx(before.se * abs(factor), rel=1e-6, abs=0)
    return after


@every_method
@few
@given(seed=seeds)
def test_order_and_coding_of_instruments_do_not_matter(name, seed):
    data, rng = suited(name, seed), np.random.default_rng(seed)
    flipped = np.where(rng.random(data.n_instruments) < 0.5, 2 - data.dosages, data.dosages)
    assert_same(name, data, replace(data, dosages=rng.permutation(flipped, axis=1)))


@pytest.mark.parametrize("name", [name for name in METHODS if name != "sisvive"])
@few
@given(seed=seeds)
def test_order_of_people_does_not_matter(name, seed):
    data = suited(name, seed)
    order = np.random.default_rng(seed).permutation(len(data.exposure))
    fields = {field: getattr(data, field)[order] for field in ("exposure", "outcome", "dosages")}
    assert_same(name, data, replace(data, **fields))


@every_method
@few
@given(seed=seeds, x_unit=units, y_unit=units)
def test_estimates_follow_the_traits_units(name, seed, x_unit, y_unit):
    data = suited(name, seed)
    rescaled = replace(data, exposure=data.exposure * x_unit, outcome=data.outcome * y_unit)
    assert_same(name, data, rescaled, y_unit / x_unit)


@pytest.mark.parametrize("name", [name for name in METHODS if name != "genius"])
@few
@given(seed=seeds, shift=st.floats(-1e5, 1e5))
def test_origins_do_not_matter(name, seed, shift):
    data = suited(name, seed)
    exposure = data.exposure if name == "misteri" else data.exposure - shift
    assert_same(name, data, replace(data, exposure=exposure, outcome=data.outcome + shift))


@every_method
def test_repeated_and_monomorphic_instruments_are_dropped(name):
    data = suited(name, 1)
    constant = np.full((len(data.exposure), 3), [0, 0.3, 2])
    padded = np.column_stack([constant, data.dosages, data.dosages[:, 1], 2 - data.dosages[:, 3]])
    fit = assert_same(name, data, replace(data, dosages=padded))
    assert fit.extra["n_dropped"] == 5
    assert "dropped 5" in fit.message


@every_method
def test_type_and_layout_of_dosages_do_not_matter(name):
    data = suited(name, 2)
    assert_same(name, data, replace(data, dosages=np.asfortranarray(data.dosages, dtype=np.int8)))


@pytest.mark.parametrize("order", "CF")
def test_the_view_neither_copies_nor_exposes_its_dosages(order):
    dosages = np.array(people().dosages, order=order)
    data = replace(people(), dosages=dosages)
    assert np.shares_memory(data.dosages, dosages)
    assert dosages.flags.writeable
    assert not data.dosages.flags.writeable


def test_one_pass_serves_every_method_and_none_disturbs_another(monkeypatch):
    alone = {name: method(people()).estimate for name, method in METHODS.items()}
    passes, first_pass = [], reduced_form._first_pass
    monkeypatch.setattr(
        reduced_form, "_first_pass", lambda data: passes.append(1) or first_pass(data)
    )
    data = people()
    assert {name: method(data).estimate for name, method in METHODS.items()} == alone
    assert len(passes) == 1
