"""The simulated studies against theory, and against PLINK."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simkit import GenomeWide, Individuals, InputError, Instruments, Skip
from simkit.designs.cause import CauseDesign
from simkit.designs.mr_apss import MrApssDesign
from simkit.engines.contract import Cell
from simkit.engines.individual import IndividualEngine
from simkit.genotypes.sources import open_panel
from simkit.methods.contract import builtin_methods
from simkit.scenario.genotypes import Genotypes
from simkit.support.selection import Selection
from tests.plink import glm
from tests.studies import SMALL, assert_mean, fitted, replicates
from tests.tiny import tiny_calls, tiny_fileset, write_calls

METHODS = builtin_methods()
UPPER = np.triu_indices(2)
# Twenty strong, valid instruments.
VALID = SMALL | {
    "causation": "structural",
    "n_overlap": 0,
    "q": 0,
    "n_exposure_snps": 20,
    "h2": 0.8,
    "h2_outcome": 0.0,
}


def valid(beta=0.0, **changes):
    return CauseDesign(**VALID | {"beta": beta, "h2_outcome": beta**2 * 0.8} | changes)


def regressions(design, count=32, **where):
    fits = [each.snps.regression(cut=None) for each in replicates(design, count, **where)]
    return [fit.covariance[UPPER] for fit in fits], [fit.intercepts[UPPER] for fit in fits]


def test_ld_score_regression_recovers_the_design():
    design = MrApssDesign(**SMALL, n_foreground=0, h2_outcome=0.3, r_g=0.4, r_e=0.5)
    genetic, noise = 0.4 * np.sqrt(0.5 * 0.3), 0.5 * np.sqrt(0.5 * 0.7)
    covariances, intercepts = regressions(design)
    assert_mean(covariances, [0.5, genetic, 0.3])
    assert_mean(intercepts, [1, (genetic + noise) / 2, 1])

    made = list(replicates(design, 16))
    assert_mean([list(each.facts.values()) for each in made], [0.5, 0.3])
    assert_mean([each.truth.background.C[0, 1] for each in made], (genetic + noise) / 2)


def test_ivw_is_uniform_under_the_null_with_valid_instruments():
    pvalues = [fitted(METHODS["ivw"], each).pvalue for each in replicates(valid(), 128)]
    assert stats.kstest(pvalues, "uniform").pvalue > 0.01


def test_ivw_is_unbiased_and_covers_with_strong_instruments():
    fits = [fitted(METHODS["ivw"], each) for each in replicates(valid(0.1), 128)]
    assert_mean([fit.estimate for fit in fits], 0.1)
    assert_mean([fit.ci_lower < 0.1 < fit.ci_upper for fit in fits], 0.95)


def test_a_replicate_does_not_depend_on_its_batch():
    engine, design = IndividualEngine(Genotypes(name="small")), MrApssDesign(**SMALL)
    others = [
        MrApssDesign(**SMALL, beta=0.2),
        MrApssDesign(**SMALL, prevalence_outcome=0.2, case_share_outcome=0.25),
    ]
    cells = [Cell(each, n, 1) for n in range(2) for each in (*others, design)]
    *_, together = engine.simulate(cells)
    (alone,) = engine.simulate(cells[-1:])
    for name, column in alone.snps.columns.items():
        np.testing.assert_array_equal(column, together.snps.columns[name])


def test_too_many_people_names_the_mosaics(tmp_path):
    with pytest.raises(InputError, match=r"30,000 people.*holds 50\..*mosaics.*people=30000"):
        replicates(CauseDesign(), 1, genotypes=str(tiny_fileset(tmp_path, 50, 20)))


def test_without_overlap_there_are_no_people():
    with pytest.raises(Skip, match="n_overlap"):
        next(replicates(valid(), 1)).view(Individuals, Selection())


def test_exported_files_give_plinks_gwas(tmp_path):
    design = MrApssDesign(n_exposure=201, n_outcome=230, n_overlap=99, n_foreground=9, n_pcs=2)
    prefix = tiny_fileset(tmp_path, 350, 300, missing=0.02)
    replicate = next(replicates(design, 1, genotypes=str(prefix)))
    replicate.export(tmp_path, Selection(p_threshold=0.01))
    read = {
        n: pd.read_csv(tmp_path / f"{n}.tsv", sep="\t")
        for n in ("phenotypes", "covariates", "outcome")
    }
    theirs = glm(
        replicate.panel,
        tmp_path,
        read["phenotypes"]["outcome"],
        read["covariates"][["C0", "C1"]].T.values,
    )
    np.testing.assert_allclose(
        read["outcome"][["beta", "standard_error", "n"]], theirs[["beta", "se", "n"]], atol=1e-4
    )


STRATIFIED = SMALL | {"n_foreground": 0, "r_g": 0.2, "fst": 0.01, "stratification": 0.15}


def test_stratified_intercepts_follow_the_supplement():
    n, fst, rho_g, rho_e = 5000, 0.01, 0.1, 0.3 * (0.5 - 0.15**2)
    c1 = 1 + n * fst * (0.5 * fst + 0.15**2)
    c12 = (rho_g + rho_e) / 2 + n * fst * (rho_g * fst + 0.15**2)
    assert_mean(regressions(MrApssDesign(**STRATIFIED), 96)[1], [c1, c12, c1])


@pytest.mark.parametrize("adjustment", [{"n_pcs": 1}, {"adjust_for_population": True}])
def test_adjustment_removes_the_inflation(adjustment):
    intercepts = regressions(MrApssDesign(**STRATIFIED | {"n_overlap": 0} | adjustment))[1]
    # Drift leaves some LD beyond the 1 Mb of the LD scores.
    assert_mean(intercepts, [1, 0, 1], slack=0.1)


def test_real_populations_confound_until_adjusted_for(real_data):
    folder = real_data / "genotypes"
    genotypes = {
        "path": folder / "hapmap3_thinned",
        "populations": folder / "hapmap3_populations.tsv",
    }
    sizes = {"n_exposure": 900, "n_outcome": 900, "n_overlap": 900, "h2": 0, "stratification": 0.3}
    raw, adjusted = (
        [np.mean(each.snps.z_exposure**2) for each in replicates(design, 8, genotypes=genotypes)]
        for design in (
            MrApssDesign(**sizes, adjust_for_population=adjust) for adjust in (False, True)
        )
    )
    # A SNP has this share of its variance between the 11 populations; the trait's means take
    # one of their 10 directions.
    panel = open_panel(Genotypes(**genotypes))
    dosages = pd.DataFrame(stats.zscore(panel.dosages(slice(0, None, 10))))
    between = np.mean(dosages.groupby(panel.population).transform("mean").to_numpy() ** 2)
    assert min(raw) > max(adjusted)
    assert_mean(raw, 1 + 0.3**2 * (900 * between / 10 - 1))
    assert_mean(adjusted, 1, slack=0.02)


@pytest.mark.parametrize(
    "binary",
    [
        {"prevalence_exposure": 0.3},
        {"prevalence_outcome": 0.1},
        {"prevalence_outcome": 0.2, "case_share_outcome": 0.5, "n_outcome": 2000},
    ],
)
def test_binary_traits_give_the_effect_on_liability(binary):
    made = list(replicates(valid(0.3, **binary), 32))
    # The scale is exact to first order in a SNP's effect, and these effects are large.
    assert_mean([fitted(METHODS["ivw"], each).estimate for each in made], 0.3, slack=0.01)
    assert "liability" in made[0].facts["scale"]


def test_a_case_control_gwas_is_close_to_plinks_logistic_one(tmp_path):
    sizes = {"n_exposure": 100, "n_outcome": 1000, "n_overlap": 0, "n_foreground": 20}
    design = MrApssDesign(**sizes, prevalence_outcome=0.1, case_share_outcome=0.3)
    replicate = next(
        replicates(design, 1, genotypes=str(tiny_fileset(tmp_path, 3100, 1000, missing=0.01)))
    )
    replicate.export(tmp_path, Selection())
    status, ours = (pd.read_csv(tmp_path / f"{n}.tsv", sep="\t") for n in ("phenotypes", "outcome"))
    assert status["outcome"].value_counts().to_dict() == {1: 700, 2: 300}
    theirs = glm(replicate.panel, tmp_path, status["outcome"], kind="logistic")
    z, wald = ours["beta"] / ours["standard_error"], theirs["beta"] / theirs["se"]
    assert np.corrcoef(z, wald)[0, 1] > 0.9999
    assert np.median(np.abs(ours["beta"] / theirs["beta"] - 1)) < 0.02


def test_heteroscedasticity_has_its_slope_and_keeps_the_variance():
    design, rng = (
        MrApssDesign(r_e=0, heteroscedasticity_exposure=0.6, heteroscedasticity_outcome=-0.3),
        np.random.default_rng(1),
    )
    score = rng.normal(0, 3, 200_000)
    noise = design.environment(np.zeros(len(score), int), score, lambda _: rng)
    np.testing.assert_allclose(
        np.polyfit(score / 3, np.log(noise.T**2), 1)[0], [0.6, -0.3], atol=0.02
    )
    np.testing.assert_allclose(noise.var(axis=1), 0.5, atol=0.01)


@pytest.mark.parametrize(
    ("name", "trait"),
    [("genius", "exposure"), ("genius-mawii", "exposure"), ("misteri", "outcome")],
)
def test_heteroscedasticity_identifies_methods_that_need_no_valid_instrument(name, trait):
    everyone = {"n_exposure": 10_000, "n_outcome": 10_000, "n_overlap": 10_000}
    changes = {
        "h2": 0.3,
        "n_exposure_snps": 5,
        "directional": 0.5,
        f"heteroscedasticity_{trait}": 0.7,
    }
    made = list(replicates(valid(0.2, **everyone, **changes), 16))
    fits = [fitted(METHODS[name], each, 1e-20) for each in made]
    assert all(fit.extra["identified"] for fit in fits)
    assert_mean([fit.estimate for fit in fits], 0.2)
    assert np.mean([fitted(METHODS["tsls"], each, 1e-20).estimate for each in made]) > 0.4


def test_directional_pleiotropy_moves_ivw_and_eggers_intercept():
    made = list(replicates(valid(directional=0.2, pleiotropy_sd=0), 32))
    typical = np.sqrt(0.8 / 20)
    assert_mean(
        [fitted(METHODS["egger"], each).extra["intercept"] for each in made],
        0.2 * typical,
        slack=0.005,
    )
    assert_mean(
        [fitted(METHODS["ivw"], each).estimate for each in made],
        0.2 * np.sqrt(2 / np.pi),
        slack=0.01,
    )


def test_a_third_sample_leaves_no_winners_curse():
    def debiased(**third):
        design = valid(0.7, n_exposure=3000, n_outcome=3000, n_exposure_snps=2000, **third)
        for replicate in replicates(design, 16):
            data = replicate.view(Instruments, Selection(p_threshold=1e-3))
            assert data.selected_independently == bool(third)
            x, y = data.beta_exposure, data.beta_outcome
            yield x @ y / np.sum(x**2 - data.se_exposure**2)

    assert np.mean(list(debiased())) < 0.55
    assert_mean(list(debiased(n_selection=3000)), 0.7)


@pytest.mark.parametrize("engine", ["individual", "summary"])
def test_a_slice_of_the_genome_has_its_share_of_the_heritability(engine):
    design = MrApssDesign(**SMALL, n_foreground=0, r_g=0.6, r_e=0, genome_share=0.25)
    covariances, intercepts = regressions(design, engine=engine)
    assert_mean(covariances, np.array([0.5, 0.3, 0.5]) / 4)
    assert_mean(intercepts, [1, 0.15, 1])


def test_a_method_may_select_its_own_instruments():
    snps = next(replicates(MrApssDesign(**SMALL), 1)).view(GenomeWide, Selection())
    loose = snps.select(p_threshold=1e-3, r2=0.1)
    assert len(loose) > len(snps.instruments) > 0
    np.testing.assert_allclose(np.diag(loose.ld), 1)
    assert np.triu(loose.ld**2, 1).max() < 0.11


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("engine", "more"), [("individual", {"n_pcs": 2}), ("summary", {})])
def test_a_snp_that_mosaics_leave_fixed_is_not_tested(tmp_path, engine, more):
    calls = tiny_calls(300, 900)
    calls[::3] = 0
    calls[::3, 5] = 1
    genotypes = {"path": write_calls(tmp_path / "rare", calls), "maf": 0, "people": 320}
    design = MrApssDesign(n_exposure=320, n_outcome=320, n_overlap=320, n_foreground=10, **more)
    (replicate,) = replicates(design, 1, engine=engine, genotypes=genotypes)
    varies = np.ptp(replicate.panel.calls(slice(None)), axis=1) > 0
    assert not varies.all()
    assert list(replicate.snps.snp) == list(replicate.panel.snp[varies])
    assert 0.3 < replicate.facts["h2_exposure_realised"] < 0.7
    replicate.export(tmp_path, Selection())
    assert pd.read_csv(tmp_path / "truth.tsv", sep="\t")["effect_exposure"][~varies].eq(0).all()


def test_adjusting_for_population_needs_labels(tmp_path):
    design = MrApssDesign(n_exposure=50, n_outcome=50, n_overlap=50, adjust_for_population=True)
    with pytest.raises(InputError, match=r"give genotypes\.populations"):
        replicates(design, 1, genotypes=tiny_fileset(tmp_path, 50, 600))


def test_covariates_follow_their_people_through_the_shuffle(tmp_path):
    (tmp_path / "ages").write_text("IID age\n" + "".join(f"p{n} {n}\n" for n in range(60, 0, -1)))
    genotypes = {"path": tiny_fileset(tmp_path, 60, 600), "covariates": tmp_path / "ages"}
    design = MrApssDesign(n_exposure=50, n_outcome=50, n_overlap=50)
    (replicate,) = replicates(design, 1, genotypes=genotypes | {"people": 50})
    assert [f"p{age:.0f}" for age in replicate.covariates[0]] == list(replicate.panel.people["iid"])


def test_the_fingerprint_follows_the_covariates_and_a_designs_own_file(tmp_path):
    class FromFile(MrApssDesign):
        sizes: Path

    files = [tmp_path / "sizes", tmp_path / "ages"]
    engine = IndividualEngine(Genotypes(path=tiny_fileset(tmp_path, 20, 10), covariates=files[1]))
    seen = set()
    for texts in "aa", "ab", "ba", "aa":
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        seen.add(engine.fingerprint(FromFile(sizes=files[0])))
    assert len(seen) == 3
