import numpy as np
import pytest

from simkit.genotypes.sources import open_panel
from simkit.scenario.genotypes import Genotypes
from tests.tiny import tiny_fileset


@pytest.fixture(scope="module", params=["tiny", "eur_chr1_region", "eur_chr21_region"])
def untidy_panel(request, tmp_path_factory):
    """Missing calls, and in two of the three allele 1 often the major one."""
    if request.param == "tiny":
        prefix = tiny_fileset(tmp_path_factory.mktemp("panel"), 403, 600, missing=0.03)
    else:
        prefix = request.getfixturevalue("real_data") / "genotypes" / request.param
    panel = open_panel(Genotypes(path=prefix))
    assert panel.sample().n_called.min() < panel.n_people
    return panel


@pytest.fixture
def trait(untidy_panel):
    rng = np.random.default_rng(3)
    effects = rng.normal(size=(1, untidy_panel.n_snps)) / np.sqrt(untidy_panel.n_snps)
    genetic = untidy_panel.genetic_values(range(untidy_panel.n_people), effects)[0]
    return 5 + genetic + rng.normal(size=untidy_panel.n_people)
