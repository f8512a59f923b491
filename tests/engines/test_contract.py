import pytest

from simkit import InputError
from simkit.engines.contract import builtin_engines
from simkit.scenario.genotypes import Genotypes


@pytest.mark.parametrize(
    ("engine", "key", "value"),
    [
        ("individual", "blocks", "blocks.bed"),
        ("locus", "covariates", "covariates.tsv"),
        ("cohort", "populations", "labels.tsv"),
        ("sumstats", "covariates", "covariates.tsv"),
        ("sumstats", "copies", 2),
        ("phenome", "blocks", "blocks.bed"),
    ],
)
def test_a_key_that_would_have_no_effect_is_refused(engine, key, value):
    with pytest.raises(InputError, match=rf"genotypes\.{key} does not apply"):
        builtin_engines()[engine](Genotypes(path="mine", **{key: value}))
