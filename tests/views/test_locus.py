import numpy as np
import pytest

from simkit import Locus, Skip
from tests.methods.locus.cases import arrays


def test_nothing_can_be_altered():
    locus = Locus.from_arrays(**arrays())
    block = locus.independent
    for array in locus.z_gwas, locus.z_eqtl, locus.whitened, locus.trait, block.basis, block.ld:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


@pytest.mark.parametrize("name", ["independent", "trait", "expression"])
def test_asking_for_what_is_absent_skips(name):
    with pytest.raises(Skip, match="needs"):
        getattr(Locus.from_arrays(**arrays() | {name: None}), name)


def test_arrays_that_disagree_are_refused():
    given = arrays()
    with pytest.raises(ValueError, match="150 SNPs, and dosages for 149"):
        Locus.from_arrays(**given | {"dosages": given["dosages"][:, 1:]})
    with pytest.raises(ValueError, match="0, 1, 2 or NaN"):
        Locus.from_arrays(**given | {"dosages": np.full((120, 150), 0.5)})
