"""What every genome-wide method owes to allele coding, row order and the traits' units."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simkit.methods.contract import builtin_methods
from simkit.views import GenomeWide
from tests.methods.genome_wide.cases import genome_wide, simulated

pytestmark = pytest.mark.filterwarnings("error")

each_method = pytest.mark.parametrize("name", ["mr-apss", "mr-apss-jackknife", "cause", "lcv"])
seeds, few = st.integers(0, 10_000), settings(max_examples=8)


def draw(seed):
    return simulated(seed, snps=5000, n=10_000)[0]


def rebuilt(data, rows=slice(None), signs=(1, 1)):
    z = (data.z_exposure * signs[0])[rows], (data.z_outcome * signs[1])[rows]
    chosen = data.pvalue_exposure[rows] <= 5e-4
    return genome_wide(z, (10_000, 10_000), data.ld_score[rows], chosen, p_threshold=5e-4)


def assert_scales(name, data, changed, factor=1):
    method = builtin_methods()[name]
    before, after = (
        method(view if method.view is GenomeWide else view.instruments) for view in (data, changed)
    )
    factor = factor if method.estimand == "effect" else 1
    assert after.estimate == pytest.approx(factor * before.estimate, abs=1e-4 * after.se)
    assert after.se == pytest.approx(abs(factor) * before.se, rel=1e-4)
    assert after.pvalue == pytest.approx(before.pvalue, rel=1e-3)


@each_method
@few
@given(seed=seeds)
def test_allele_coding_does_not_matter(name, seed):
    data, signs = draw(seed), np.random.default_rng(seed).choice([-1, 1], 5000)
    assert_scales(name, data, rebuilt(data, signs=(signs, signs)))


@each_method
@few
@given(seed=seeds)
def test_negating_the_outcome_negates_the_effect(name, seed):
    data = draw(seed)
    assert_scales(name, data, rebuilt(data, signs=(1, -1)), factor=-1)


@pytest.mark.parametrize("name", ["mr-apss", "cause"])
@few
@given(seed=seeds)
def test_row_order_does_not_matter(name, seed):
    data = draw(seed)
    assert_scales(name, data, rebuilt(data, np.random.default_rng(seed).permutation(5000)))


@each_method
@few
@given(seed=seeds, exposure=st.floats(1e-3, 1e3), outcome=st.floats(1e-3, 1e3))
def test_effects_follow_the_traits_units(name, seed, exposure, outcome):
    def rescaled(view):
        per_allele = np.linspace(1, 3, len(view))
        units = {"exposure": exposure * per_allele, "outcome": outcome * per_allele}
        columns = {f"{kind}_{trait}": units[trait] for kind in ("beta", "se") for trait in units}
        return replace(view, **{key: getattr(view, key) * unit for key, unit in columns.items()})

    data = draw(seed)
    changed = replace(rescaled(data), find_instruments=lambda _: rescaled(data.instruments))
    assert_scales(name, data, changed, factor=outcome / exposure)
