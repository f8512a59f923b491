import numpy as np
import pytest
from scipy.stats import zscore

from simkit.genotypes.sources import open_panel
from simkit.gwas.association import associate
from simkit.gwas.components import principal_components
from simkit.scenario.genotypes import Genotypes
from tests.plink import glm, plink
from tests.tiny import write_calls


def assert_as_plink(ours, theirs):
    tested = theirs["se"].notna().to_numpy()
    assert tested.mean() > 0.95
    np.testing.assert_array_equal(ours.n, theirs["n"])
    np.testing.assert_allclose(ours.se[tested], theirs["se"][tested], rtol=1e-4)
    np.testing.assert_allclose(((ours.beta - theirs["beta"]) / ours.se)[tested], 0, atol=2e-4)


def test_a_run_of_people_gives_plinks_gwas(untidy_panel, trait, tmp_path):
    people = range(7, untidy_panel.n_people - 30)
    (ours,) = associate(untidy_panel, people, trait[None, people])
    outside = np.where(np.isin(range(len(trait)), people), trait, np.nan)
    assert_as_plink(ours(), glm(untidy_panel, tmp_path, outside))


def test_covariates_and_missing_values_give_plinks_gwas(untidy_panel, trait, tmp_path, monkeypatch):
    monkeypatch.setattr("simkit.gwas.association.TILE", 97)
    rng = np.random.default_rng(4)
    covariates = np.array([rng.normal(50, 10, len(trait)) + trait, rng.random(len(trait)) < 0.5])
    covariates[0, :5] = np.nan
    traits = np.array([trait, np.where(rng.random(len(trait)) < 0.2, np.nan, trait), -trait])
    repeated = np.vstack([covariates, 2 * covariates[1], np.ones(len(trait))])
    for values, ours in zip(
        traits, associate(untidy_panel, range(len(trait)), traits, repeated), strict=True
    ):
        assert_as_plink(ours(), glm(untidy_panel, tmp_path, values, covariates))


def test_genetic_values_take_a_missing_call_as_the_mean(untidy_panel):
    panel, effects = untidy_panel, np.random.default_rng(5).normal(size=(2, untidy_panel.n_snps))
    genotypes = (panel.dosages(slice(None)) - panel.sample().mean) / panel.sample().sd
    np.testing.assert_allclose(
        panel.genetic_values(range(3, 90), effects), effects @ genotypes[3:90].T, atol=2e-3
    )


@pytest.fixture(scope="module")
def hapmap(real_data):
    return open_panel(Genotypes(path=real_data / "genotypes" / "hapmap3_thinned"))


def test_components_are_plinks_and_adjust_as_there(hapmap, tmp_path):
    ours = principal_components(hapmap)[:4]
    plink("plink2", "--bfile", hapmap.prefix, "--pca", 4, "--out", tmp_path / "pca")
    theirs = np.loadtxt(tmp_path / "pca.eigenvec", usecols=range(2, 6))
    assert np.abs(np.diag(zscore(ours.T).T @ zscore(theirs))).min() / len(theirs) > 0.99

    trait = 30 * ours[0] + np.random.default_rng(6).normal(size=hapmap.n_people)
    (adjusted,) = associate(hapmap, range(hapmap.n_people), trait[None], ours)
    assert_as_plink(adjusted(), glm(hapmap, tmp_path, trait, ours))


def test_a_gwas_does_not_depend_on_the_other_traits_of_its_batch(untidy_panel):
    people, rng = range(untidy_panel.n_people), np.random.default_rng(7)
    traits, covariates = rng.normal(size=(40, len(people))), rng.normal(size=(9, len(people)))
    traits[7, :30] = np.nan
    among_many = associate(untidy_panel, people, traits, covariates)[35]()
    alone = associate(untidy_panel, people, traits[35:36], covariates)[0]()
    np.testing.assert_equal(vars(alone), vars(among_many))


def test_z_keeps_its_digits_in_a_large_study_of_a_nearly_fixed_allele(tmp_path):
    rng, n = np.random.default_rng(1), 200_000
    calls = (2 - (rng.random((12, n)) < 0.02)).astype(np.int8)
    panel = open_panel(Genotypes(path=write_calls(tmp_path / "large", calls), maf=0))
    ill = (rng.random(n) < 0.3).astype(float)
    gwas = associate(panel, range(n), ill[None])[0]()
    r = zscore(ill) @ zscore(panel.dosages(slice(None))) / n
    np.testing.assert_allclose(gwas.beta / gwas.se, r * np.sqrt((n - 2) / (1 - r**2)), atol=2e-4)
