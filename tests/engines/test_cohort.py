"""The cohort design: its GWAS against PLINK, and phenotype tables as users have them."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import simkit
from simkit.cli import app
from simkit.designs.cohort import Cohort
from simkit.engines import measured
from simkit.engines.cohort import CohortEngine
from simkit.genotypes.fileset import numbered_people
from simkit.genotypes.phenotypes import read_phenotypes
from simkit.scenario.genotypes import Genotypes
from simkit.support.yaml_files import write_yaml
from tests.plink import plink
from tests.tiny import tiny_calls, write_calls

N = 2000
COVARIATES = ["age", "centre"]


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """x acts on y by 0.5 and has no effect on hair; the table is shuffled and has gaps."""
    folder, rng = tmp_path_factory.mktemp("cohort"), np.random.default_rng(1)
    calls = tiny_calls(N, 1200, missing=0.01)
    write_calls(folder / "people", calls)
    dosages = np.where(calls < 0, 1, calls)[::80]
    age, centre, confounder = rng.normal(50, 8, N), rng.integers(3, size=N), rng.normal(size=N)
    x = 0.6 * dosages.sum(axis=0) + 0.2 * age + confounder + rng.normal(size=N)
    y = 0.5 * x + centre - confounder + rng.normal(size=N)
    table = numbered_people(N).rename(columns=str.upper)
    table = table.assign(x=x, y=y, ill=1 + (y > np.quantile(y, 0.7)), hair=rng.normal(size=N))
    table = table.assign(age=age, centre=np.array(["Leeds", "Bury", "Stoke"])[centre])
    for column, code in {"x": np.nan, "y": -9, "ill": -9, "age": np.nan, "centre": "NONE"}.items():
        table.loc[rng.random(N) < 0.05, column] = code
    table = table.sample(N - 50, random_state=1)
    table.to_csv(folder / "traits.tsv", sep="\t", index=False, na_rep="NA")
    return folder


def phenotypes(cohort, **parameters):
    design = Cohort(**{"phenotypes": cohort / "traits.tsv", "covariates": COVARIATES} | parameters)
    return CohortEngine(Genotypes(path=cohort / "people")).phenotypes(design)


def test_each_gwas_is_that_of_plink_on_the_same_files(cohort, tmp_path):
    # PLINK takes 1 and 2 to a logistic regression, but any other two values to a linear one.
    table, given = tmp_path / "t.tsv", pd.read_csv(cohort / "traits.tsv", sep="\t", dtype=str)
    given["linear"] = given["ill"].replace({"1": "11", "2": "12"})
    given.to_csv(table, sep="\t", index=False, na_rep="NA")
    files = (
        "--bfile",
        cohort / "people",
        "--pheno",
        table,
        "--covar",
        table,
        "--out",
        tmp_path / "p",
    )
    names = "--pheno-name", "x", "y", "ill", "linear", "--covar-name", *COVARIATES
    plink("plink2", *files, *names, "--glm", "hide-covar", "omit-ref")
    made = phenotypes(cohort)
    for name in ("x", "y", "ill", "linear"):
        gwas = made.gwas["ill" if name == "linear" else name]
        theirs = pd.read_csv(next(tmp_path.glob(f"p.{name}.glm.*")), sep="\t", index_col="ID")
        theirs = theirs.loc[made.panel.snp[gwas.rows]]
        assert len(theirs) == 1200
        assert np.array_equal(gwas.n, theirs["OBS_CT"])
        if name == "ill":
            strong = np.abs(gwas.z) > 3
            assert strong.any()
            assert np.array_equal(gwas.z[strong] > 0, theirs["OR"][strong] > 1)
        else:
            np.testing.assert_allclose(gwas.z, theirs["T_STAT"], atol=2e-4)


def test_only_a_trait_that_changed_is_regressed_again(cohort, tmp_path, monkeypatch):
    before, regressed = phenotypes(cohort).gwas, []

    def counted(panel, people, traits, covariates, associate=measured.associate):
        regressed.append(len(traits))
        return associate(panel, people, traits, covariates)

    monkeypatch.setattr(measured, "associate", counted)
    table = pd.read_csv(cohort / "traits.tsv", sep="\t", dtype=str)
    table["hair"] = np.random.default_rng().normal(size=len(table))  # New to the cache.
    table.to_csv(tmp_path / "new.csv", index=False)
    after = phenotypes(cohort, phenotypes=tmp_path / "new.csv").gwas
    assert regressed == [1]
    assert [name for name in after if after[name].folder != before[name].folder] == ["hair"]


def test_a_run_finds_the_effect_in_sds_and_draws_what_suits_it(cohort, tmp_path):
    parameters = {"phenotypes": "traits.tsv", "covariates": COVARIATES, "exposures": ["x"]}
    scenario = {"design": "cohort", "genotypes": "people", "methods": ["ivw", "tsls"]}
    scenario["parameters"] = parameters | {"negative_controls": ["Hair"]}
    write_yaml(scenario, cohort / "study.yaml")
    done = CliRunner().invoke(
        app, ["run", str(cohort / "study.yaml"), "--out", str(tmp_path), "--jobs", "1"]
    )
    assert done.exit_code == 0, done.output
    assert "3 pairs of traits" in done.output
    assert all(word in done.output for word in ("type I error", "discoveries", "estimate", "Hair"))

    rows = simkit.load(tmp_path).results.set_index(["outcome", "method"])
    sd_x = np.sqrt(
        0.36 * np.where((c := tiny_calls(N, 1200)[::80]) < 0, 1, c).sum(axis=0).var() + 2
    )
    effect = 0.5 * sd_x / np.sqrt(0.25 * sd_x**2 + 1)
    for method in ("ivw", "tsls"):
        fit = rows.loc["y", method]
        assert fit["estimate"] == pytest.approx(effect, abs=3 * fit["se"])
        assert fit["se"] < 0.05
    assert rows.loc["y", "tsls"]["n_people"] == rows.loc["y", "ivw"]["n_shared_people"]
    assert list(rows.loc["Hair", "truth"]) == [0, 0]
    traits = pd.read_csv(tmp_path / "traits.csv", index_col="trait")
    assert traits.loc["ill", "cases"] / traits.loc["ill", "people"] == pytest.approx(0.3, abs=0.02)
    drawn = {path.stem for path in (tmp_path / "figures").glob("*.png")}
    assert drawn == {"negative-controls", "causal-map", "forest"}


def test_covariates_of_another_table_adjust_alike_unless_they_hold_minus_nine(cohort, tmp_path):
    table = numbered_people(N).assign(a=np.sin(range(N)), b=np.cos(range(N)), age=np.arange(N))
    table.to_csv(tmp_path / "all.csv", index=False)
    table[["iid", "age"]].to_csv(tmp_path / "age.csv", index=False)
    engine = CohortEngine(Genotypes(path=cohort / "people", covariates=tmp_path / "age.csv"))
    design = Cohort(phenotypes=tmp_path / "all.csv", traits=["a", "b"])
    within = phenotypes(cohort, phenotypes=design.phenotypes, covariates=["age"])
    assert np.array_equal(engine.phenotypes(design).covariates, within.covariates)
    table[["iid", "age"]].replace(5, -9).to_csv(tmp_path / "age.csv", index=False)
    with pytest.raises(simkit.InputError, match=r"age\.csv holds -9"):
        engine.check(design)


def test_the_mhc_and_sex_chromosomes_are_left_out(tmp_path):
    places = {"chromosome": ["6"] * 40 + ["X"] * 10, "position": 10**6 * np.arange(1, 51)}
    write_calls(tmp_path / "people", tiny_calls(200, 50), **places)
    table = numbered_people(200).assign(a=np.sin(range(200)), b=np.cos(range(200)))
    table.to_csv(tmp_path / "traits.tsv", index=False)
    kept = [phenotypes(tmp_path, covariates=[], drop_mhc=drop).gwas["a"] for drop in (True, False)]
    assert [len(gwas.rows) for gwas in kept] == [31, 40]


def read(tmp_path, trait, missing=None, ids=None, people=None):
    people = numbered_people(30) if people is None else people
    table = people.assign(t=(trait * 30)[:30], **(ids or {}))
    table.to_csv(tmp_path / "t.csv", index=False)
    return read_phenotypes(tmp_path / "t.csv", people, ["t"], [], missing or {})[0][0, : len(trait)]


@pytest.mark.parametrize(
    ("trait", "missing", "expected"),
    [
        ([1, 2, 2, 1, -9], None, [1, 2, 2, 1, np.nan]),
        ([1, 2, 2, 1, 0], {"T": [0, -9]}, [1, 2, 2, 1, np.nan]),
        ([1, 2, 0], {"t": [-9]}, [1, 2, 0]),
        ([-12.5, -9, 3], {"t": []}, [-12.5, -9, 3]),
        ([4, 5, 6, 7, -3], {"t": [-1, -3]}, [4, 5, 6, 7, np.nan]),
    ],
)
def test_codes_for_missing_values(tmp_path, trait, missing, expected):
    np.testing.assert_array_equal(read(tmp_path, trait, missing), expected)


def test_a_category_is_one_however_it_is_typed(tmp_path):
    people = numbered_people(30)
    table = people.assign(t=range(30), centre=["Bury", "BURY", "Leeds.", "leeds", "NONE"] * 6)
    table.to_csv(tmp_path / "t.csv", index=False)
    _, covariates = read_phenotypes(tmp_path / "t.csv", people, ["t"], ["centre"], {})
    np.testing.assert_array_equal(covariates[:, :5], [[0, 0, 1, 1, np.nan]])


def test_families_tell_apart_people_who_share_an_iid(tmp_path):
    people = pd.DataFrame({"fid": list(map(str, range(30))), "iid": "1"})
    assert list(read(tmp_path, [3, 4, 5], people=people)) == [3, 4, 5]


@pytest.mark.parametrize(
    ("trait", "options", "message"),
    [
        ([0, 1, 2], {}, r"column 't': holds 0, 1 and 2.*missing: \{t: \[0, -9\]\}"),
        ([-12.5, -9, 3], {}, "column 't': -9 is PLINK's code"),
        ([1], {}, "column 't': has 1 distinct values"),
        ([1, 3, None], {"missing": {"t": [3]}}, "among the 10 genotyped people"),
        (["short", "tall"], {}, "column 't': holds words.*list the others under `traits`"),
        ([1, "tall"], {}, "line 3, column 't': must be a number"),
        ([1, 3], {"missing": {"u": []}}, "unknown column 'u'"),
        (
            [1, 3],
            {"ids": {"fid": "a", "iid": "a"}},
            "line 3, column 'iid': must name each person once",
        ),
        ([1, 3], {"ids": {"iid": [f"x{n}" for n in range(30)]}}, "no IID is among the genotyped"),
    ],
)
def test_doubtful_tables_are_refused_by_name(tmp_path, trait, options, message):
    with pytest.raises(simkit.InputError, match=message):
        read(tmp_path, trait, **options)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"genotypes": "small"}, "needs the PLINK files of its own people"),
        ({"genotypes.people": 5000}, "needs the PLINK files of its own people"),
        ({"parameters.covariates": ["sex"], "parameters.traits": ["x", "y"]}, "add a column 'sex'"),
        ({"parameters.traits": ["x", "age"]}, "'age' is an identifier or a covariate"),
        ({"phenotypes": "absent.tsv"}, "absent.tsv: cannot be read"),
        ({"genotypes.copies": 2}, "genotypes.copies does not apply"),
    ],
)
def test_bad_scenarios_are_refused_before_any_work(cohort, tmp_path, changes, message):
    parameters = {"phenotypes": str(cohort / "traits.tsv"), "covariates": COVARIATES}
    scenario = {"design": "cohort", "genotypes": str(cohort / "people"), "methods": ["ivw"]}
    with pytest.raises(simkit.InputError, match=message):
        simkit.run(scenario | {"parameters": parameters}, set=changes, out=tmp_path, dry_run=True)


@pytest.mark.parametrize("derived", [lambda age: 2010 - age, lambda age: age / 3 + 1e6])
def test_a_trait_that_the_covariates_explain_is_refused(cohort, tmp_path, derived):
    table = pd.read_csv(cohort / "traits.tsv", sep="\t")
    table.assign(born=derived(table["age"])).to_csv(tmp_path / "t.csv", index=False)
    design = Cohort(phenotypes=tmp_path / "t.csv", covariates=COVARIATES)
    with pytest.raises(simkit.InputError, match=r"t\.csv, column 'born'.*covariates explain"):
        CohortEngine(Genotypes(path=cohort / "people")).prepare([design], [])
