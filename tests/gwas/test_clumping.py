import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from simkit.genotypes.sources import open_panel
from simkit.gwas.association import associate
from simkit.gwas.clumping import clump
from simkit.scenario.genotypes import Genotypes
from simkit.support.selection import Selection
from tests.plink import plink
from tests.tiny import tiny_calls, write_calls


@pytest.mark.parametrize(("p", "r2", "kb"), [(0.01, 0.01, 1000), (0.2, 0.1, 250), (0.5, 0.5, 50)])
def test_clumps_are_plinks(untidy_panel, trait, tmp_path, p, r2, kb):
    panel = untidy_panel
    gwas = associate(panel, range(panel.n_people), trait[None])[0]()
    # SNPs that are copies of one another would tie, and PLINK breaks ties in its own way.
    z = gwas.beta / gwas.se + np.random.default_rng(7).normal(0, 1e-4, panel.n_snps)
    pd.DataFrame({"SNP": panel.snp, "P": 2 * ndtr(-abs(z))}).to_csv(
        tmp_path / "p", sep=" ", index=False
    )
    options = "--clump-p1", p, "--clump-p2", p, "--clump-r2", r2, "--clump-kb", kb
    plink(
        "plink1.9",
        "--bfile",
        panel.prefix,
        "--clump",
        tmp_path / "p",
        *options,
        "--out",
        tmp_path / "x",
    )
    theirs = pd.read_csv(tmp_path / "x.clumped", sep=r"\s+")

    ours = clump(panel, z, Selection(p_threshold=p, r2=r2, window_kb=kb))
    assert set(panel.snp[ours.index]) == set(theirs["SNP"])
    assert ours.n_linked == theirs["SP2"].str.count(r"\(").sum() > 0


@pytest.fixture(scope="module")
def codings(tmp_path_factory):
    """One panel, and the same with half its alleles swapped."""
    folder, calls = tmp_path_factory.mktemp("codings"), tiny_calls(301, 120)
    swapped = np.where(np.arange(120)[:, None] % 2, 2 - calls, calls).astype(np.int8)
    return [
        open_panel(Genotypes(path=write_calls(folder / n, c)))
        for n, c in (("a", calls), ("b", swapped))
    ]


@given(st.integers(0, 10**6), st.floats(0.01, 0.9), st.floats(1e-3, 1))
def test_clumping_ignores_order_and_coding_and_is_settled(codings, seed, r2, p):
    panel, swapped = codings
    rng, selection = np.random.default_rng(seed), Selection(p_threshold=p, r2=r2)
    z, order = rng.normal(0, 2, panel.n_snps), rng.permutation(panel.n_snps)
    leads = clump(panel, z, selection).index
    assert np.abs(z).argmax() in leads
    np.testing.assert_array_equal(
        np.sort(order[clump(panel, z[order], selection, order).index]), leads
    )
    np.testing.assert_array_equal(clump(swapped, -z, selection).index, leads)
    assert clump(panel, z[leads], selection, leads).n_linked == 0


def test_absent_snps_are_counted_apart_and_tiny_p_values_still_rank(codings):
    clumps = clump(
        codings[0], np.array([60.0, 70, 80, 0]), Selection(), rows=np.array([5, 5, -1, 9])
    )
    assert (list(clumps.index), clumps.n_linked, clumps.n_absent) == ([1], 1, 1)


def test_the_threshold_falls_with_the_median_p_value(codings):
    z = np.array([4.0, 5, 6])
    clumps = clump(codings[0], z, Selection(p_threshold=1e-3), rows=np.array([5, 5, 5]))
    assert clumps.adjusted_threshold == pytest.approx(1e-3 * ndtr(-6) / ndtr(-5))
