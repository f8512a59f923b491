import numpy as np
import pandas as pd
import pytest

from benchmarks.ld_decay import decay
from simkit.genotypes.ld import correlations, ld_scores
from simkit.genotypes.sources import open_panel
from simkit.scenario.genotypes import Genotypes
from tests.tiny import tiny_calls, write_calls


def test_ld_scores_follow_their_definition(tmp_path):
    calls = tiny_calls(90, 700, missing=0.02)
    prefix = write_calls(tmp_path / "x", calls, chromosome=np.repeat(["1", "2"], 350))
    panel = open_panel(Genotypes(path=prefix))
    r = np.corrcoef(panel.dosages(slice(None)).T)
    near = np.abs(panel.position[:, None] - panel.position) <= 1e6
    near &= panel.chromosome[:, None] == panel.chromosome
    np.testing.assert_allclose(ld_scores(panel), np.sum((r**2 - (1 - r**2) / 88) * near, 1), 1e-4)
    np.testing.assert_allclose(correlations(panel, panel.snp[[9, 3]]), r[np.ix_([9, 3], [9, 3])])


@pytest.fixture(scope="module")
def chr22(real_data):
    return real_data / "genotypes" / "eur_chr22_hm3"


def test_ld_scores_agree_with_the_published_ones(chr22, real_data):
    panel = open_panel(Genotypes(path=chr22, maf=0))
    published = pd.read_csv(real_data / "ldscores" / "22.l2.ldscore.gz", sep="\t", index_col="SNP")
    assert pd.Series(ld_scores(panel), panel.snp).corr(published["L2"]) > 0.99
    assert ld_scores(panel).mean() == pytest.approx(17.7, abs=0.1)


def test_mosaics_keep_frequencies_and_ld_and_are_new_people(chr22):
    real, grown = (open_panel(Genotypes(path=chr22, people=n)) for n in (None, 3000))
    np.testing.assert_allclose(grown.sample().frequency, real.sample().frequency, atol=0.035)
    np.testing.assert_allclose(decay(grown), decay(real), atol=0.008)
    assert np.corrcoef(ld_scores(grown), ld_scores(real))[0, 1] > 0.98
    kinship = np.corrcoef(
        (grown.dosages(slice(None), slice(300)) - grown.sample().mean), rowvar=True
    )
    assert np.abs(np.triu(kinship, 1)).max() < 0.3


def test_the_synthetic_panel_decays_like_a_real_one(chr22):
    synthetic, real = (
        decay(open_panel(Genotypes(name="small"))),
        decay(open_panel(Genotypes(path=chr22))),
    )
    assert np.all(np.diff(synthetic) < 0)
    assert np.all((synthetic / real)[:5] > 0.5) and np.all((synthetic / real)[:5] < 2)


def test_populations_differ_by_fst():
    panel = open_panel(Genotypes(name="small"), fst=0.01)
    north, south = panel.samples(range(panel.n_people), panel.population == [[0], [1]])
    drift = (north.mean - south.mean) / 2 / panel.sample().sd
    assert np.mean(drift**2) - 1 / panel.n_people == pytest.approx(0.01, rel=0.1)
