import numpy as np
import pytest

from simkit import Individuals, InputError, Instruments, Skip
from simkit.designs.cause import CauseDesign
from simkit.designs.mr_apss import MrApssDesign
from simkit.methods.contract import builtin_methods
from simkit.support.selection import Selection
from tests.studies import SMALL, assert_mean, fitted, replicates

THIRD = {"n_exposure": 4000, "n_outcome": 4000, "n_overlap": 3000, "n_selection": 4000}


def statistics(replicate):
    x, y = replicate.snps.z_exposure, replicate.snps.z_outcome
    moments = [np.mean(each) for each in (x * x, x * y, y * y, x**4, x[1:] * x[:-1])]
    counts = [len(replicate.view(Instruments, Selection(p_threshold=p))) for p in (5e-6, 5e-4)]
    fits = [fitted(builtin_methods()[name], replicate, 5e-4) for name in ("ivw", "egger")]
    answers = [value for fit in fits for value in (fit.estimate, fit.se, fit.pvalue < 0.05)]
    return [*moments, *counts, *answers, replicate.facts["h2_outcome_realised"]]


@pytest.mark.parametrize(
    "design",
    [
        MrApssDesign(**SMALL, n_foreground=125, r_g=0, r_e=0.6),
        CauseDesign(**THIRD, beta=0.2, beta_reverse=0.1, causation="structural"),
        CauseDesign(**SMALL | {"n_overlap": 0}, beta=0.2, prevalence_outcome=0.2),
    ],
    ids=["overlap", "third sample and feedback", "binary"],
)
def test_the_engines_agree_in_distribution(design):
    # Both draw the same effects, so the comparison is paired.
    people, summary = (
        np.array([statistics(each) for each in replicates(design, 64, engine=engine)], float)
        for engine in ("individual", "summary")
    )
    assert_mean(people - summary, 0, slack=0.003 * np.abs(people.mean(axis=0)))


def test_any_sample_size_works_and_methods_on_people_are_skipped():
    design = MrApssDesign(n_exposure=1e6, n_outcome=1e6, n_overlap=5e5, n_foreground=0)
    made = list(replicates(design, 16, engine="summary"))
    assert_mean([each.snps.regression(cut=None).h2 for each in made], 0.5)
    with pytest.raises(Skip, match="needs people"):
        made[0].view(Individuals, Selection())


@pytest.mark.parametrize(
    "name", ["fst", "stratification", "heteroscedasticity_outcome", "prevalence_outcome"]
)
def test_what_needs_people_is_refused(name):
    with pytest.raises(InputError, match=r"cannot honour .*engine: individual"):
        replicates(MrApssDesign(**{name: 0.1}), 1, engine="summary")
