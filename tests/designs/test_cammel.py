import numpy as np
import pytest
from numpy.testing import assert_allclose

from simkit import InputError
from simkit.designs.cammel import Cammel
from simkit.engines.contract import Cell
from simkit.support.models import checked
from tests.methods.locus.cases import block_of, linked_calls, standardise

MODELS = ["symmetric", "asymmetric"]
BLOCK = block_of(linked_calls(200, 400))
GENOTYPES = standardise(BLOCK.calls.T)


def draw(replicate=0, block=BLOCK, **parameters):
    design = Cammel(**parameters)
    return design.draw(block, Cell(design, replicate, seed=1).stream)


def near(values, expected):
    """Whether the mean is within four Monte Carlo standard errors."""
    return abs(np.mean(values) - expected) < 4 * np.std(values) / np.sqrt(np.size(values))


@pytest.mark.parametrize("confounder", ["nongenetic", "polygenic"])
@pytest.mark.parametrize("model", MODELS)
def test_each_share_of_variance(model, confounder):
    shares = {"h2_expression": 0.25, "u_expression": 0.15, "h2_mediated": 0.3, "u_trait": 0.2}
    given = {"n_genes": 10, "n_causal": 3, "variance_model": model, "confounder": confounder}
    residuals, noise, totals = [], [], []
    for drawn in (draw(replicate, **given, **shares) for replicate in range(60)):
        u = drawn.confounder
        passed_on = drawn.genetic + (model == "asymmetric") * drawn.noise
        assert np.count_nonzero(drawn.beta) == 3
        assert_allclose(drawn.genetic.var(axis=1), 0.25)
        assert_allclose(np.var(drawn.beta @ passed_on), 0.3)
        assert_allclose(np.ptp(drawn.beta @ passed_on - drawn.mediated), 0, atol=1e-12)
        confounded = drawn.expression - drawn.genetic - drawn.noise
        assert_allclose(abs(confounded), np.sqrt(0.15) * np.tile(abs(u), (10, 1)), atol=1e-12)
        assert_allclose(u.var(), 1)
        rest = drawn.trait - drawn.mediated
        residuals.append(np.mean((rest - np.sign(rest @ u) * np.sqrt(0.2) * u) ** 2))
        noise.append(np.mean(drawn.noise**2))
        totals.append([drawn.trait.var(ddof=1), drawn.expression.var(axis=1, ddof=1).mean()])
    assert near(residuals, 0.5)
    assert near(noise, 0.6)
    assert all(near(total, 1) for total in np.transpose(totals))


@pytest.mark.parametrize("model", MODELS)
def test_the_means_and_variances_of_section_ii_b(model):
    """One gene and one SNP: the estimate of αβ is N(αβ + γ, (σ² + β²τ²)/n), with no β²τ² if
    the model is symmetric, and that of β is the same divided by α."""
    block = block_of(linked_calls(1, 500))
    x = standardise(block.calls[0])
    given = {"n_genes": 1, "n_eqtls": 1, "u_expression": 0, "h2_mediated": 0.5, "u_trait": 0.2}
    errors, predicted, mediation = [], [], []
    for replicate in range(1000):
        drawn = draw(replicate, block, confounder="polygenic", variance_model=model, **given)
        alpha, beta = drawn.genetic[0] @ x / 500, drawn.beta[0]
        gamma = np.sqrt(0.2) * np.sign((drawn.trait - drawn.mediated) @ x)
        variance = (0.3 + (model == "asymmetric") * beta**2 * 0.7) / 500
        errors.append(x @ drawn.trait / 500 - (alpha * beta + gamma))
        predicted.append(variance)
        slope = drawn.genetic[0] @ drawn.trait / (500 * alpha**2)
        mediation.append((slope - beta - gamma / alpha) * alpha / np.sqrt(variance))
    assert near(errors, 0)
    assert near(np.square(errors), np.mean(predicted))
    assert near(np.square(errors), 0.3 / 500) == (model == "symmetric")
    assert near(mediation, 0)
    assert near(np.square(mediation), 1)


def test_genetic_parts_are_made_of_their_eqtls():
    drawn = draw(n_eqtls=4)
    for genetic, snps in zip(drawn.genetic, drawn.eqtls, strict=True):
        assert len(set(snps)) == 4
        assert np.linalg.lstsq(GENOTYPES[:, snps], genetic)[1] < 1e-20


def test_the_polygenic_bias_is_directional():
    burden = GENOTYPES.sum(axis=1)
    direction = burden / np.linalg.norm(burden)
    fitted = [
        (draw(replicate, n_genes=1, confounder="polygenic").confounder @ direction) ** 2 / 400
        for replicate in range(300)
    ]
    gamma = 1 + np.random.default_rng(0).normal(0, np.sqrt(10), (200, 5000))
    assert near(fitted, np.mean((direction @ standardise(GENOTYPES @ gamma)) ** 2) / 400)


def test_missing_genes_lose_their_eqtls_and_the_trait_keeps_them():
    whole, drawn = draw(n_causal=20), draw(n_causal=20, missing_fraction=0.5)
    assert drawn.missing.sum() == 50
    assert 0 < drawn.missing[drawn.beta != 0].sum() < 20
    assert np.array_equal(drawn.trait, whole.trait)
    assert np.array_equal(drawn.expression[~drawn.missing], whole.expression[~drawn.missing])
    covariance = np.mean(drawn.expression * drawn.genetic, axis=1)
    assert near(covariance[drawn.missing], 0)
    assert near(covariance[~drawn.missing], 0.3)
    assert near(drawn.expression[drawn.missing].var(axis=1), whole.expression.var(axis=1).mean())


def test_eqtls_lie_in_a_window_around_their_gene():
    spans = np.ptp(BLOCK.position[draw(cis_window_kb=5).eqtls], axis=1)
    assert spans.max() == 10_000
    assert np.ptp(BLOCK.position[draw().eqtls], axis=1).mean() > 50_000
    with pytest.raises(InputError, match=r"n_eqtls is 4.*at most 3 SNPs.*cis_window_kb 1\b"):
        draw(cis_window_kb=1, n_eqtls=4)


def test_the_null_has_no_causal_gene():
    assert not draw(**Cammel().null().model_dump()).beta.any()


def test_shares_may_sum_to_one():
    drawn = draw(h2_expression=0.9, u_expression=0.1, h2_mediated=0.7, u_trait=0.3)
    assert abs(drawn.noise).max() < 1e-7
    assert np.isfinite(drawn.trait).all()


def test_who_is_in_each_study():
    paper = Cammel().samples(502)
    assert paper.expression == paper.trait == paper.reference == paper.both == range(502)
    split = Cammel(n_expression=100, n_trait=300, n_overlap=40, n_reference=50).samples(502)
    assert (split.expression, split.trait) == (range(100), range(60, 360))
    assert (split.both, split.reference) == (range(60, 100), range(452, 502))
    with pytest.raises(InputError, match=r"n_reference 50 is 550 people.*502.*genotypes\.people"):
        Cammel(n_expression=200, n_trait=300, n_overlap=0, n_reference=50).samples(502)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"h2_expression": 0.8}, r"h2_expression \+ u_expression is 1.1"),
        ({"u_trait": 0.9}, r"h2_mediated \+ u_trait is 1.1"),
        ({"n_causal": 101}, "n_causal .* must not exceed n_genes"),
        ({"n_causal": 0}, "set h2_mediated to 0"),
        ({"h2_expression": 0}, "nothing to pass on"),
        ({"n_expression": 50, "n_overlap": 60}, "n_overlap .* must not exceed n_expression"),
    ],
)
def test_impossible_settings_are_refused_by_name(parameters, message):
    with pytest.raises(InputError, match=message):
        checked(Cammel, parameters, where="scenario")
