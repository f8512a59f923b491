import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from simkit.genotypes.counts import count_codes, sum_over_uncalled
from simkit.genotypes.products import DOSAGE, ROWS, sum_over_people, sum_over_snps
from simkit.support.arrays import read_only


def random_bed(n_snps, n_people, seed=0):
    packed = np.random.default_rng(seed).integers(256, size=(n_snps, -(-n_people // 4)), dtype="u1")
    codes = packed[:, :, None] >> np.array([0, 2, 4, 6], "u1") & 3
    return read_only(packed), codes.reshape(n_snps, -1)


def assert_products(n_snps, people, n_columns):
    packed, codes = random_bed(n_snps, people.stop)
    codes, rng = codes[:, people], np.random.default_rng(1)
    traits = rng.normal(size=(n_columns, len(people)))
    sums = sum_over_people(packed, people, traits, DOSAGE)
    np.testing.assert_allclose(sums, traits @ DOSAGE[codes].T, atol=2e-3)

    effects, levels = rng.normal(size=(n_columns, n_snps)), rng.normal(size=(n_snps, 4))
    sums = sum_over_snps(packed, people, effects, levels)
    np.testing.assert_allclose(sums, effects @ np.take_along_axis(levels, codes, 1), atol=2e-3)

    counts = np.stack([(codes == code).sum(axis=1) for code in range(4)], axis=1)
    np.testing.assert_array_equal(count_codes(packed, people), counts)
    lost = sum_over_uncalled(packed, np.arange(n_snps), people.start, traits.T.copy())
    np.testing.assert_allclose(lost, (codes == 1) @ traits.T, atol=1e-9)


@given(st.integers(1, 70), st.integers(0, 9), st.integers(1, 300), st.integers(1, 40))
def test_products_are_those_of_the_decoded_genotypes(n_snps, start, n_people, n_columns):
    assert_products(n_snps, range(start, start + n_people), n_columns)


def test_products_span_tiles():
    assert_products(ROWS + 5, range(1, 40), 2)
    assert_products(35, range(3, ROWS + 300), 2)


def test_a_column_does_not_depend_on_its_batch():
    packed, _ = random_bed(100, 500)
    traits = np.random.default_rng(2).normal(size=(40, 500))
    together = sum_over_people(packed, range(500), traits, DOSAGE)
    alone = sum_over_people(packed, range(500), traits[37:38], DOSAGE)
    np.testing.assert_array_equal(together[37], alone[0])
