from itertools import pairwise, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simkit.genotypes.counts import DOSAGE, count_codes, sum_over_uncalled
from simkit.genotypes.patterns import MAX_PATTERNS, read_patterns, write_patterns
from simkit.genotypes.products import sum_over_people, sum_over_snps
from simkit.support.arrays import read_only

SHIFTS = np.array([0, 2, 4, 6], "u1")


def random_codes(n_snps, n_people, change=1.0):
    """Each call is that of the SNP before, unless it is drawn anew: at a rate of `change`."""
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=(n_snps, n_people), dtype="u1")
    for snp in range(1, n_snps):
        codes[snp] = np.where(rng.random(n_people) < change, codes[snp], codes[snp - 1])
    return codes


def encoded(codes):
    padded = np.pad(codes, [(0, 0), (0, -codes.shape[1] % 4)], constant_values=3)
    packed = read_only((padded.reshape(len(codes), -1, 4) << SHIFTS).sum(axis=2), "u1")
    with TemporaryDirectory() as folder:
        write_patterns(packed, codes.shape[1], Path(folder))
        return packed, read_patterns(Path(folder))


def assert_products(codes, people, n_columns):
    (packed, patterns), n_snps = encoded(codes), len(codes)
    codes, rng = codes[:, people], np.random.default_rng(1)
    traits = rng.normal(size=(n_columns, len(people)))
    sums = sum_over_people(patterns, people, traits, DOSAGE)
    np.testing.assert_allclose(sums, traits @ DOSAGE[codes].T, atol=2e-3)

    effects, levels = rng.normal(size=(n_columns, n_snps)), rng.normal(size=(n_snps, 4))
    sums = sum_over_snps(patterns, people, effects, levels)
    np.testing.assert_allclose(sums, effects @ np.take_along_axis(levels, codes, 1), atol=2e-3)

    counts = np.stack([(codes == code).sum(axis=1) for code in range(4)], axis=1)
    np.testing.assert_array_equal(count_codes(packed, people.start, people.stop), counts)
    lost = sum_over_uncalled(packed, np.arange(n_snps), people.start, traits.T.copy())
    np.testing.assert_allclose(lost, (codes == 1) @ traits.T, atol=1e-9)


@given(
    st.integers(1, 70),
    st.tuples(st.integers(0, 9), st.integers(1, 600), st.integers(0, 9)),
    st.integers(1, 40),
    st.sampled_from([0, 0.02, 1]),
)
def test_products_are_those_of_the_decoded_genotypes(n_snps, people, n_columns, change):
    before, within, _ = people
    codes = random_codes(n_snps, sum(people), change)
    assert_products(codes, range(before, before + within), n_columns)


def test_the_smallest_panels_and_empty_runs_of_people():
    for n_snps, n_people in product([1, 2, 17], [1, 2, 3, 5]):
        for start in 0, n_people - 1, n_people:
            assert_products(random_codes(n_snps, n_people), range(start, n_people), 33)


def test_a_run_may_use_every_value_of_a_byte():
    codes = random_codes(70, 9_001)
    assert np.diff(encoded(codes)[1].starts).max() == MAX_PATTERNS
    assert_products(codes, range(3, 9_001), 2)


def test_runs_are_as_long_as_ld_allows():
    codes = random_codes(200, 5_000, change=0.02)
    edges = np.unique(encoded(codes)[1].edges)
    assert len(edges) > 3
    for start, stop in pairwise(edges[:-1]):
        held, with_next = (np.unique(codes[start:n], axis=1).shape[1] for n in (stop, stop + 1))
        assert held <= MAX_PATTERNS < with_next


def test_a_column_does_not_depend_on_its_batch():
    _, patterns = encoded(random_codes(100, 500, change=0.1))
    for summed, length in (sum_over_people, 500), (sum_over_snps, 100):
        columns = np.random.default_rng(2).normal(size=(40, length))
        columns[5] = np.nan
        together = summed(patterns, range(500), columns, DOSAGE)
        alone = summed(patterns, range(500), columns[37:38], DOSAGE)
        np.testing.assert_array_equal(together[37], alone[0])


@pytest.mark.parametrize("product", [sum_over_people, sum_over_snps])
@pytest.mark.parametrize(("people", "length"), [(range(30, 40), 10), (range(10), 9)])
def test_what_does_not_fit_the_panel_is_refused(product, people, length):
    with pytest.raises(ValueError, match="do not fit"):
        product(encoded(random_codes(10, 33))[1], people, np.ones((1, length)), DOSAGE)
