from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from simkit.methods.genome_wide.lcv import lcv
from simkit.support.errors import Skip
from tests.methods.genome_wide.cases import EXPECTED, GENOME_WIDE, genome_wide, reference, simulated

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("case", "key", "options"),
    [
        *[(case, "lcv", {}) for case in GENOME_WIDE],
        ("gw-apss-causal", "lcv-threshold10-blocks50", {"outlier_cut": 10, "blocks": 50}),
    ],
)
def test_matches_the_authors_code(case, key, options):
    fit = lcv(reference(case), **options)
    found = {"estimate": fit.estimate, "se": fit.se, "pvalue": fit.pvalue, **fit.extra}
    found["h2_z"] = found["h2_z_exposure"], found["h2_z_outcome"]
    found["p_fully_causal"] = found["p_fully_causal"], found["p_fully_reverse"]
    for name, value in EXPECTED[case][key].items():
        assert_allclose(found[name], value, rtol=1e-8)


def test_swapping_the_traits_negates_the_proportion():
    data = reference("gw-apss-causal")
    swapped = genome_wide((data.z_outcome, data.z_exposure), (1, 1), data.ld_score, [])
    assert lcv(swapped).estimate == pytest.approx(-lcv(data).estimate)
    assert lcv(swapped).pvalue == pytest.approx(lcv(data).pvalue)


def test_a_noisy_heritability_is_flagged():
    fit = lcv(reference("gw-apss-causal").take(np.arange(3000)))
    assert not fit.extra["identified"]
    assert "z under 7" in fit.message


def test_says_why_it_has_no_answer():
    data, _ = simulated(0, h2=1e-9, foreground=0)
    with pytest.raises(Skip, match="heritability is not positive"):
        lcv(replace(data, beta_outcome=data.beta_outcome / data.ld_score))
    with pytest.raises(Skip, match="needs LD scores"):
        lcv(replace(data, ld_score=None))
    with pytest.raises(Skip, match="genome-wide data"):
        lcv(data.take(np.arange(400)))
    with pytest.raises(Skip, match="5 SNPs in each of 5000 blocks"):
        lcv(data, blocks=5000)
    data = reference("gw-apss-causal")
    with pytest.raises(Skip, match="may be the same one"):
        lcv(replace(data, beta_outcome=data.beta_exposure))
