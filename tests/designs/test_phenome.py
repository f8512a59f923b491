"""The phenome's traits, GWAS and truth against theory."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simkit
from simkit.designs.phenome import REPEAT, Phenome
from simkit.engines.contract import Cell
from simkit.engines.phenome import PhenomeEngine
from simkit.methods.contract import builtin_methods
from simkit.scenario.genotypes import Genotypes
from simkit.support.seeds import stream
from tests.studies import assert_mean, fitted, replicates
from tests.tiny import tiny_fileset

STREAMS = partial(stream, 1)
ENGINE = PhenomeEngine(Genotypes(name="small"))
UNSTRUCTURED = {"fst": 0, "stratification": 0}


def test_the_default_has_the_papers_pairs():
    design = Phenome()
    controls = [outcome in design.controls for _, outcome in design.pairs]
    assert (len(controls) - sum(controls), sum(controls)) == (650, 130)


@given(st.integers(3, 30), st.floats(0, 1), st.integers(0, 1000))
def test_total_effects_are_those_of_the_structural_equations(n_traits, edge_share, seed):
    network = Phenome(n_traits=n_traits, edge_share=edge_share).network(partial(stream, seed))
    identity = np.eye(len(network.direct))
    np.testing.assert_allclose((identity - network.direct) @ network.total, identity, atol=1e-9)
    paths = np.linalg.matrix_power(identity + (network.direct != 0), n_traits)
    assert np.array_equal(network.total != 0, paths > 0)
    assert np.array_equal(network.total[n_traits:], identity[n_traits:])


def test_traits_have_the_covariance_and_heteroscedasticity_of_the_model():
    design = Phenome(n_traits=4, n_controls=1, edge_share=0.8, stratification=0.3, confounding=0.3)
    network, n = design.network(STREAMS), 200_000
    genetic, population = stream("test").standard_normal((9, n)), np.arange(n) % 2
    values = design.values(network, genetic, population, STREAMS)
    causes = values - network.direct @ values

    means = np.array([causes[:, population == each].mean(axis=1) for each in (0, 1)])
    assert np.mean(means**2) == pytest.approx(0.3**2, abs=0.003)
    within = causes - means[population].T
    expected = network.loadings @ network.loadings.T
    np.fill_diagonal(expected, 1 - 0.3**2)
    np.testing.assert_allclose(np.cov(within), expected, atol=0.012)

    slopes = within @ genetic.T / n
    through = np.hstack([np.diag(np.sqrt(network.h2)), np.sqrt(0.5) * network.loadings])
    np.testing.assert_allclose(slopes, through, atol=0.01)
    # For normal g, the covariance of g with exp(κg) over its mean is κ.
    spread = np.mean((within - through @ genetic) ** 2 * genetic[:5], axis=1)
    noise = 1 - network.h2 - 0.3 - 0.3**2
    np.testing.assert_allclose(spread, noise * [0, 0.3, 0, 0.3, 0], atol=0.01)


def test_valid_instruments_find_each_pairs_truth_in_summaries_and_in_people():
    design = Phenome(
        **UNSTRUCTURED,
        **{"n_traits": 4, "n_controls": 0, "edge_share": 1, "min_h2": 0.5, "min_sample": 0.8},
        **{"foreground_share": 1, "n_foreground": 40, "confounding": 0, "repeat": False},
    )
    pairs = list(replicates(design, len(design.pairs), engine="phenome"))
    forward = [pair for pair in pairs if pair.facts["exposure"] < pair.facts["outcome"]]
    assert [pair.truth.effect != 0 for pair in pairs] == [pair in forward for pair in pairs]
    for pair in (pair for pair in forward if pair.facts["exposure"] == "Trait 01"):
        for name in ("weighted-median", "tsht"):
            method = builtin_methods()[name]
            draws = {"rng": np.random.default_rng(1)} if "rng" in method.keywords else {}
            fit = fitted(method, pair, 5e-8, **draws)
            assert fit.se < 0.03
            assert fit.estimate == pytest.approx(pair.truth.effect, abs=3 * fit.se)
    indirect = [pair.truth.effect - pair.facts["direct_effect"] for pair in forward]
    assert np.abs(indirect).max() > 0.05


def test_overlap_correlates_z_scores_and_populations_inflate_them():
    plain = {"n_traits": 6, "edge_share": 0, "min_h2": 0, "max_h2": 0, "h2_confounders": 0}
    design = Phenome(**plain, **UNSTRUCTURED, n_confounders=1, confounding=0.8)
    errors, signs = [], np.sign(design.network(partial(stream, 1, "phenome")).loadings[:, 0])
    for pair in replicates(design, 12, engine="phenome"):
        snps, names = pair.snps, design.simulated_names
        sign = signs[0] * signs[names.index(pair.facts["outcome"].removesuffix(" (small)"))]
        shared = pair.facts["n_shared_people"] / np.sqrt(snps.n_exposure * snps.n_outcome)
        errors.append(np.mean(snps.z_exposure * snps.z_outcome - 0.8 * sign * shared))
    assert np.abs(errors).max() < 0.1

    design = Phenome(**plain, fst=0.01, stratification=0.2)
    phenotypes, excess = ENGINE.phenotypes(design, 1), []
    for name in design.controls:
        between = np.corrcoef(phenotypes.values[name], phenotypes.panel.population)[0, 1] ** 2
        excess.append(np.mean(phenotypes.gwas[name].z ** 2) - 1 - 10_000 * 0.01 * between)
    assert_mean(excess, 0, slack=0.1)


def test_the_repeat_is_the_first_trait_in_other_people_and_has_its_truths():
    design = Phenome(n_traits=3, edge_share=1, **UNSTRUCTURED)
    cells = [Cell(design, replicate, 1) for replicate in range(len(design.pairs))]
    pairs = dict(zip(design.pairs, ENGINE.simulate(cells), strict=True))
    assert pairs[REPEAT, "Trait 03"].truth.effect == pairs["Trait 01", "Trait 03"].truth.effect
    itself = pairs["Trait 01", REPEAT]
    assert np.isnan(itself.truth.effect)
    assert itself.facts["n_shared_people"] == 0
    assert (itself.snps.n_exposure[0], itself.snps.n_outcome[0]) == (6000, 4000)
    assert itself.facts["ldsc_r_g"] == pytest.approx(1, abs=3 * itself.facts["ldsc_r_g_se"])


def test_choosing_pairs_keeps_the_cohort_and_another_seed_changes_it():
    whole, part = (Phenome(n_traits=3, **UNSTRUCTURED, outcomes=each) for each in (None, []))
    one, same, other = (
        ENGINE.phenotypes(design, seed).values["Control 1"]
        for design, seed in ((whole, 1), (part, 1), (whole, 2))
    )
    assert np.array_equal(one, same)
    assert abs(np.corrcoef(one, other)[0, 1]) < 0.1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"max_h2": 0.9}, "leaves the noise no variance"),
        ({"min_effect": 0.5}, "min_effect is above max_effect"),
        ({"exposures": ["Control 1"]}, "is a negative control"),
        ({"negative_controls": ["Trait 01"]}, "set n_controls"),
        ({}, "or set stratification to 0"),
        ({"stratification": 0, "n_foreground": 500}, "the panel has 50 SNPs"),
    ],
)
def test_impossible_settings_are_refused(tmp_path, parameters, message):
    scenario = {"design": "phenome", "parameters": parameters, "methods": ["ivw"]}
    with pytest.raises(simkit.InputError, match=message):
        simkit.run(
            scenario, genotypes=tiny_fileset(tmp_path, 100, 50), dry_run=True, out=tmp_path / "o"
        )
