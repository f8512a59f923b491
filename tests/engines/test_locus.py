import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from simkit import InputError, Skip
from simkit.designs.cammel import Cammel
from simkit.engines.locus import LocusEngine
from simkit.inputs.locus import read_locus
from simkit.scenario.genotypes import Genotypes
from simkit.support.selection import Selection
from tests.methods.locus.cases import (
    METHODS,
    SUMMARY,
    engine_on,
    fit,
    linked_calls,
    simulate,
    standardise,
    write_panel,
)

TWO_SAMPLE = {"n_expression": 150, "n_trait": 300, "n_overlap": 50, "n_reference": 100}


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return engine_on(tmp_path_factory.mktemp("panel"), n_people=600, n_blocks=3)


def test_replicates_cycle_through_the_blocks_and_can_be_made_alone(engine):
    made = [simulate(engine, replicate) for replicate in range(4)]
    assert [each.facts["block"] for each in made] == [0, 1, 2, 0]
    assert not np.allclose(made[0].locus.whitened, made[3].locus.whitened)
    assert np.array_equal(simulate(engine, 3).locus.whitened, made[3].locus.whitened)
    for each in made:
        assert not np.array_equal(each.locus.block.calls, each.locus.independent.calls)


@pytest.mark.parametrize("sizes", [{}, TWO_SAMPLE, {"n_expression": 40}])
def test_z_scores_are_correlations_within_each_study(engine, sizes):
    made = simulate(engine, **sizes)
    samples, locus, drawn = made.site.samples, made.locus, made.phenotypes
    studies = [
        (samples.trait, drawn.trait, locus.z_gwas),
        (samples.expression, drawn.expression.T, locus.z_eqtl),
    ]
    for who, values, z in studies:
        expected = standardise(made.block.calls.T[who]).T @ standardise(values[who])
        assert_allclose(z, expected / np.sqrt(len(who)), atol=1e-10)
    z = np.column_stack([locus.z_gwas, locus.z_eqtl])
    assert_allclose(locus.whitened, locus.block.whiten(z), atol=1e-9)
    assert np.array_equal(locus.block.calls, made.block.calls[:, samples.reference])
    assert np.array_equal(locus.trait, drawn.trait[samples.both])


@pytest.mark.parametrize("overlap", [0, 75, 150])
def test_the_studies_z_scores_covary_with_their_overlap(engine, overlap):
    """With no genetic effect E[z_gwas·z_eqtl] = ±√(g_u²·h_u²)·n_overlap/√(n_expression·n_trait)."""
    given = TWO_SAMPLE | {"n_overlap": overlap, "h2_expression": 0, "h2_mediated": 0, "n_genes": 1}
    products = []
    for replicate in range(100):
        made = simulate(engine, replicate, **given, u_expression=0.8, u_trait=0.45)
        sign = np.sign(made.phenotypes.trait @ made.phenotypes.expression[0])
        products.append(sign * np.mean(made.locus.z_gwas * made.locus.z_eqtl[:, 0]))
    expected = 0.6 * overlap / np.sqrt(150 * 300)
    assert abs(np.mean(products) - expected) < 4 * np.std(products) / 10 < 0.15


@pytest.mark.parametrize("n_reference", [None, 100])
def test_outside_ld_inflates_the_whitened_noise_as_theory_says(engine, n_reference):
    """A null trait's whitened z-scores have total variance tr(R_reference⁻¹·R_gwas)."""
    given = TWO_SAMPLE | {"n_reference": n_reference, "h2_mediated": 0, "n_genes": 1}
    made = [simulate(engine, 3 * replicate, **given) for replicate in range(100)]
    reference = made[0].locus.block
    gwas = np.corrcoef(made[0].block.among(made[0].site.samples.trait))
    values, vectors = np.linalg.eigh(reference.ld)
    expected = np.sum((np.diag(vectors.T @ gwas @ vectors) / values)[values >= 0.01])
    found = [np.sum(each.locus.whitened[:, 0] ** 2) for each in made]
    assert abs(np.mean(found) - expected) < 4 * np.std(found) / 10
    assert (expected > 2 * reference.rank) == bool(n_reference)


def test_stwas_is_calibrated_in_separate_samples_with_the_gwas_ld(engine):
    given = TWO_SAMPLE | {"n_reference": None, "n_overlap": 0, "h2_mediated": 0, "n_genes": 20}
    fits = [fit("stwas", simulate(engine, replicate, **given).locus) for replicate in range(100)]
    rates = [np.mean(each.pvalue < 0.05) for each in fits]
    assert abs(np.mean(rates) - 0.05) < 4 * np.std(rates) / 10 < 0.03


@pytest.mark.parametrize("sizes", [{}, TWO_SAMPLE])
def test_an_exported_replicate_reads_back_to_the_same_answers(engine, sizes, tmp_path):
    made = simulate(engine, 1, n_genes=20, missing_fraction=0.2, **sizes)
    made.export(tmp_path, Selection())
    read = read_locus(tmp_path)
    for name in METHODS:
        expected = fit(name, made.locus).extra["score"]
        assert_allclose(fit(name, read).extra["score"], expected, atol=1e-6)
    truth = pd.read_csv(tmp_path / "truth.tsv", sep="\t")
    assert list(truth["gene"]) == list(read.genes) == list(made.facts["gene"])
    assert_allclose(truth["beta"], made.truth.effect)
    assert np.array_equal(truth["missing"], made.facts["missing"])


@pytest.mark.filterwarnings("error")
def test_a_gene_that_is_flat_in_a_tiny_study_has_no_signal(tmp_path):
    calls = linked_calls(60, 600) * (np.random.default_rng(0).random((60, 600)) < 0.25)
    path = write_panel(tmp_path / "panel", calls, "1", np.arange(1, 61))
    given = {"h2_expression": 1, "u_expression": 0, "n_eqtls": 1, "n_expression": 10}
    made = simulate(LocusEngine(Genotypes(path=path)), **given)
    flat = np.ptp(made.phenotypes.expression[:, :10], axis=1) == 0
    assert 0 < flat.sum() == fit("stwas", made.locus).extra["n_no_signal"]


def test_without_overlap_only_otwas_is_skipped(engine):
    locus = simulate(engine, **TWO_SAMPLE | {"n_overlap": 0}).locus
    assert all(np.isfinite(fit(name, locus).estimate).all() for name in SUMMARY)
    with pytest.raises(Skip, match="n_overlap is 0"):
        fit("otwas", locus)


def test_on_a_single_region_only_the_projection_is_skipped(tmp_path):
    locus = simulate(engine_on(tmp_path, n_people=80, n_blocks=1)).locus
    with pytest.raises(Skip, match=r"unlinked LD block.*single block"):
        fit("cammel-projection", locus)
    assert len(fit("cammel-projection", locus, rotate=False).estimate) == 100


def test_settings_that_the_panel_cannot_hold_are_refused_before_any_replicate(engine):
    with pytest.raises(InputError, match="the panel has 600"):
        engine.check(Cammel(n_trait=601))
    with pytest.raises(InputError, match="n_eqtls is 61"):
        engine.prepare([Cammel(n_eqtls=61)], [])
    with pytest.raises(InputError, match=r"genotypes\.covariates"):
        LocusEngine(Genotypes(name="blocks", covariates="age.tsv")).check(Cammel())


@pytest.mark.parametrize("region", ["agt", "lct", "ttn", "chr1_region", "chr21_region"])
def test_real_regions(real_data, region):
    engine = LocusEngine(Genotypes(path=real_data / "genotypes" / f"eur_{region}"))
    made = simulate(engine, variance_model="asymmetric")
    for name in "cammel-naive", "cammel-factorization", "stwas", "egger-ld":
        assert np.isfinite(fit(name, made.locus).extra["score"]).all()
    assert (made.block.mean <= 1).all()
