from functools import partial

import numpy as np
import pytest

from simkit import InputError
from simkit.designs.cause import CauseDesign
from simkit.designs.mr import Effects, MRDesign
from simkit.designs.mr_apss import MrApssDesign
from simkit.support.models import checked
from simkit.support.seeds import stream
from tests.studies import assert_mean

M = 47_049


def genetic_covariances(design, count=30):
    effects = [design.genetics(M, partial(stream, replicate)).effects for replicate in range(count)]
    return [(each @ each.T)[np.triu_indices(2)] for each in effects]


def test_mr_apss_has_the_supplements_variances():
    foreground, direct = 500 * 20 * 0.5 / M, 500 * 0.5 / M
    expected = [0.5 + foreground, 0.05 + 0.2 * foreground, 0.5 + direct + 0.04 * foreground]
    assert_mean(genetic_covariances(MrApssDesign(beta=0.2)), expected)


def test_structural_causation_carries_the_background_too():
    x, y = 0.5 + 500 * 20 * 0.5 / M, 0.5 + 500 * 0.5 / M
    design = MrApssDesign(beta=0.2, causation="structural")
    assert_mean(genetic_covariances(design), [x, 0.05 + 0.2 * x, y + 0.04 * x + 0.4 * 0.05])


def test_cause_has_the_supplements_variances_and_counts():
    design = CauseDesign(beta=0.3, q=0.4)
    # The supplement's variance for θ leaves out the term 2βqη.
    assert_mean(genetic_covariances(design), [0.5, 0.38 * 0.5, 0.5 * (1 + 2 * 0.3 * 0.4 * 0.2)])
    effects = design.effects(M, stream)
    assert np.count_nonzero(effects.exposure) == 10_000
    assert np.count_nonzero(effects.direct[effects.exposure == 0]) == 10_000


def test_settings_share_their_draws():
    first, second = (
        MrApssDesign(beta=b, r_g=r).genetics(M, stream) for b, r in ((0, 0), (0.3, 0.5))
    )
    np.testing.assert_array_equal(first.effects[0], second.effects[0])


def test_invalid_instruments_have_their_share_and_direction():
    design = MrApssDesign(h2_outcome=0, invalid_share=0.3, directional=0.4, pleiotropy_sd=0.1)
    gamma, direct = design.effects(M, stream).carried, design.genetics(M, stream).effects[1]
    invalid = direct != 0
    assert invalid.sum() == 150 and gamma[invalid].all()
    sizes = direct[invalid] * np.sign(gamma[invalid]) / np.sqrt(np.mean(gamma[gamma != 0] ** 2))
    assert_mean(sizes, 0.4)
    assert sizes.std() == pytest.approx(0.1, rel=0.25)


def test_feedback_solves_both_structural_equations():
    design = CauseDesign(beta=0.3, beta_reverse=-0.4, causation="structural")
    own, (x, y) = design.effects(M, stream), design.genetics(M, stream).effects
    np.testing.assert_allclose(x, -0.4 * y + own.exposure, atol=1e-8)
    np.testing.assert_allclose(y, 0.3 * x + own.direct, atol=1e-8)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_overlap": 20_001}, "n_overlap is 20,001.*20,000 or less"),
        ({"h2": 0.8, "stratification": 0.5}, r"h2 \+ stratification²"),
        ({"prevalence_outcome": 0.001}, "prevalence_outcome leaves 20 cases"),
        ({"case_share_exposure": 0.5}, "set prevalence_exposure"),
        ({"beta_reverse": 0.1}, "causation: structural"),
        ({"beta": 0.9, "beta_reverse": 2, "causation": "structural"}, "never settles"),
        ({"beta": 1.1}, "negative variance"),
        ({"q": 2}, "q: should be less than or equal to 1; got 2"),
    ],
)
def test_impossible_settings_are_refused_by_name(parameters, message):
    with pytest.raises(InputError, match=message):
        checked(CauseDesign, parameters, where="study.yaml")


def own_design(effects):
    class Own(MRDesign):
        name = "own"

        def effects(self, n_snps, stream):
            return effects

    return Own(beta=2)


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        (Effects(np.ones(4), np.ones(4)), r"exposure must have the shape \(3,\); got \(4,\)"),
        (Effects(np.ones(3), np.ones(2)), r"direct must have the shape \(3,\); got \(2,\)"),
        (Effects(np.ones(3), None), r"direct must have the shape \(3,\); got \(\)"),
        (Effects(np.ones(3), [0, np.nan, 0]), "direct must be finite"),
        (Effects(np.ones(3), np.ones(3), polygenic=np.ones(2)), r"polygenic .* \(2, 2\)"),
        ((np.ones(3), np.ones(3)), r"effects\(\) must return Effects"),
    ],
)
def test_a_users_effects_are_checked(effects, message):
    with pytest.raises(InputError, match=f"design own: .*{message}"):
        own_design(effects).genetics(3, stream)


def test_a_users_effects_may_be_lists():
    genetics = own_design(Effects([1, 0, 0], [0, 1, 0])).genetics(3, stream)
    assert genetics.effects.tolist() == [[1, 0, 0], [2, 1, 0]]


@pytest.mark.parametrize("n_snps", [20_000, 200_000])
def test_the_foreground_may_have_one_variance_on_any_panel(n_snps):
    design = MrApssDesign(h2_foreground=0.1, n_foreground=10_000)
    carried = design.effects(n_snps, stream).carried
    assert carried @ carried == pytest.approx(0.1, rel=4 * (2 / 10_000) ** 0.5)
    with pytest.raises(ValueError, match="Remove foreground_ratio"):
        MrApssDesign(h2_foreground=0.1, foreground_ratio=100)
