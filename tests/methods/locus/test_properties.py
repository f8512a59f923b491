import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from simkit import Locus, Skip
from simkit.methods.locus.variational import Prior, find_factors, regress
from tests.methods.locus.cases import CAMMEL, METHODS, SUMMARY, arrays, fit, standardise

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("name", METHODS)
def test_the_mediator_ranks_first_with_its_sign(name):
    found = fit(name, Locus.from_arrays(**arrays()))
    assert np.argmax(found.extra["score"]) == 0
    assert found.estimate[0] > 0


@settings(max_examples=5)
@given(seed=st.integers(0, 1000))
def test_the_order_and_coding_of_the_data_do_not_matter(seed):
    given, rng = arrays(n_people=61, n_snps=80, seed=seed), np.random.default_rng(seed)
    people, snps, genes = map(rng.permutation, (61, 80, 8))
    # At a frequency of ½ neither allele is the minor one.
    swapped = (rng.random(80) < 0.5) & (given["dosages"].mean(axis=0) != 1)
    sign = np.where(swapped, -1, 1)
    changed = Locus.from_arrays(
        z_gwas=(sign * given["z_gwas"])[snps],
        z_eqtl=(sign[:, None] * given["z_eqtl"])[snps][:, genes],
        dosages=np.where(swapped, 2 - given["dosages"], given["dosages"])[people][:, snps],
        independent=given["independent"][people],
        trait=given["trait"][people],
        expression=given["expression"][people][:, genes],
    )
    for name in METHODS:
        before, after = fit(name, Locus.from_arrays(**given)), fit(name, changed)
        assert_allclose(after.estimate, before.estimate[genes], atol=1e-7)
        assert_allclose(after.extra["score"], before.extra["score"][genes], atol=1e-6)


@pytest.mark.parametrize("name", METHODS)
def test_a_gene_with_no_signal_ranks_last_and_moves_no_other(name):
    given = arrays()
    before = fit(name, Locus.from_arrays(**given))
    given["z_eqtl"] = np.insert(given["z_eqtl"], 2, 0, axis=1)
    given["expression"] = np.insert(given["expression"], 2, 0.1, axis=1)
    after = fit(name, Locus.from_arrays(**given))
    score = after.extra["score"]
    assert after.estimate[2] == 0
    assert -np.inf < score[2] < np.delete(score, 2).min()
    assert_allclose(np.delete(score, 2), before.extra["score"], atol=1e-9)
    assert (after.extra["n_no_signal"], before.extra["n_no_signal"]) == (1, 0)
    assert "no signal" in after.message
    assert after.pvalue is None or after.pvalue[2] == 1


@pytest.mark.parametrize("name", METHODS)
def test_genes_that_copy_each_other_or_the_trait_get_finite_answers(name):
    given = arrays()
    for genes, trait in ("z_eqtl", "z_gwas"), ("expression", "trait"):
        given[genes] = np.column_stack([given[genes], given[genes][:, 1], given[trait]])
    found = fit(name, Locus.from_arrays(**given))
    assert np.isfinite([found.estimate, found.extra["score"]]).all()
    assert np.argmax(found.extra["score"]) == 9


@pytest.mark.parametrize("name", SUMMARY)
def test_loci_with_nothing_to_rank_by_are_skipped(name):
    given = arrays()
    with pytest.raises(Skip, match="no gene has any signal"):
        fit(name, Locus.from_arrays(**given | {"z_eqtl": 0 * given["z_eqtl"]}))
    with pytest.raises(Skip, match="rank 3"):
        fit(name, Locus.from_arrays(**arrays(n_snps=2)))


@pytest.mark.parametrize("name", METHODS)
def test_one_gene_is_enough(name):
    assert fit(name, Locus.from_arrays(**arrays(n_genes=1))).estimate[0] > 0


def test_otwas_is_least_squares_in_any_units():
    given = arrays()
    given["expression"] = 1e-12 * given["expression"]
    found = fit("otwas", Locus.from_arrays(**given))
    expected = stats.linregress(given["expression"][:, 3], given["trait"])
    assert_allclose(
        [found.estimate[3], found.se[3], found.pvalue[3]],
        [expected.slope, expected.stderr, expected.pvalue],
    )


@pytest.mark.parametrize("name", SUMMARY)
def test_centring_removes_an_equal_effect_of_every_minor_allele(name):
    given = arrays()
    genotypes = standardise(given["dosages"])
    bias = genotypes.T @ genotypes.sum(axis=1) / len(genotypes)
    loci = [Locus.from_arrays(**given | {"z_gwas": given["z_gwas"] + b * bias}) for b in (0, 1)]
    assert_allclose(*(fit(name, locus, centre=True).estimate for locus in loci), atol=1e-7)
    assert not np.allclose(*(fit(name, locus, centre=False).estimate for locus in loci), atol=1e-3)


def test_gene_by_gene_the_score_is_the_log_bayes_factor():
    locus = Locus.from_arrays(**arrays())
    options = {"centre": False, "joint": False, "factors": False, "slab_variance": 0.2}
    trait, gene = locus.whitened[:, 0], locus.whitened[:, 3]
    slab = stats.multivariate_normal(cov=np.eye(len(gene)) + 0.2 * np.outer(gene, gene))
    expected = slab.logpdf(trait) - stats.norm.logpdf(trait).sum()
    assert fit("cammel-factorization", locus, **options).extra["score"][2] == pytest.approx(
        expected
    )


def test_with_every_gene_included_the_regression_is_ridge():
    rng = np.random.default_rng(1)
    genes, trait = rng.normal(size=(40, 6)), rng.normal(size=40)
    found = regress(genes.T @ genes, genes.T @ trait, Prior(0.5, log_odds=100))
    ridge = np.linalg.solve(genes.T @ genes + 2 * np.eye(6), genes.T @ trait)
    assert_allclose(found.effect, ridge, atol=1e-7)


def test_factors_are_found_in_signal_and_not_in_noise():
    rng = np.random.default_rng(2)
    noise = rng.normal(size=(300, 60))
    signal = noise + rng.normal(size=(300, 2)) @ rng.normal(size=(2, 60))
    assert [len(find_factors(a.T @ a, 300).shrinkage) for a in (noise, signal)] == [0, 2]


def test_at_full_rank_the_projection_only_rotates():
    given = arrays(n_people=40, n_snps=400, n_genes=30)
    given["z_eqtl"] += 2 * given["z_gwas"][:, None]
    locus = Locus.from_arrays(**given)
    assert locus.block.rank == locus.independent.rank == 39
    rotated, plain = (fit(CAMMEL[2], locus, centre=False, rotate=turn) for turn in (True, False))
    assert rotated.extra["n_factors"] > 0
    assert_allclose(rotated.extra["score"], plain.extra["score"], atol=1e-7)
