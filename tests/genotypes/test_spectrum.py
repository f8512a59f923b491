import numpy as np
import pytest
from numpy.testing import assert_allclose

from simkit.genotypes import spectrum
from simkit.genotypes.fileset import MISSING
from simkit.genotypes.spectrum import LDBlock
from tests.methods.locus.cases import linked_calls, standardise


@pytest.mark.parametrize(("n_snps", "n_people"), [(90, 40), (40, 90), (50, 50)])
def test_the_decomposition_is_the_svd(n_snps, n_people, monkeypatch):
    monkeypatch.setattr(spectrum, "TILE", 700)
    calls = linked_calls(n_snps, n_people)
    calls[5], calls[7], calls[9, :3] = calls[4], 2 - calls[7], MISSING
    dosages = np.where(calls < 0, calls[9, 3:].mean(), calls).T
    genotypes = standardise(dosages)
    _, d, vt = np.linalg.svd(genotypes / np.sqrt(n_people), full_matrices=False)
    d, vt = d[d**2 >= 0.01], vt[d**2 >= 0.01]

    block = LDBlock.decompose(calls)
    assert_allclose(block.eigenvalues, d**2, rtol=1e-9)
    assert_allclose(block.ld, np.corrcoef(dosages.T), atol=1e-12)
    z = np.random.default_rng(0).normal(size=(n_snps, 3))
    minor = np.where(dosages.mean(axis=0) > 1, -1, 1)
    found = np.column_stack([block.whiten(z), block.burden])
    expected = np.column_stack([vt @ z / d[:, None], d * (vt @ minor)])
    # Each component's sign is arbitrary.
    assert_allclose(found.T @ found, expected.T @ expected, rtol=1e-9, atol=1e-9)


def test_snps_that_are_fixed_or_never_called_play_no_part():
    calls = linked_calls(30, 50)
    padded = np.vstack([calls, np.full((1, 50), 2), np.full((1, 50), MISSING)])
    assert_allclose(LDBlock.decompose(padded).eigenvalues, LDBlock.decompose(calls).eigenvalues)
