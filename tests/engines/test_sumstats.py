import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import simkit
from simkit.designs.gwas import RealGwas
from simkit.engines import pairs, sumstats
from simkit.engines.contract import Cell
from simkit.engines.sumstats import Study, SumstatsEngine
from simkit.genotypes.fileset import numbered_people, write_fileset
from simkit.inputs.data import read_data
from simkit.scenario.genotypes import Genotypes
from simkit.support.errors import InputError, Skip
from simkit.support.models import checked
from simkit.support.selection import Selection
from simkit.views import GenomeWide, Individuals, Instruments

SNPS, PEOPLE, N = 2000, 200, 10_000
STRONG = np.arange(50, SNPS, 200)
SELECTION = Selection(p_threshold=5e-8, r2=0.2, window_kb=100)
TRAITS = {"x": "x.tsv", "y": "y.tsv", "hair": "hair.tsv"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """x causes y with effect 0.5; y's file has every other SNP's alleles swapped."""
    monkeypatch.setenv("SIMKIT_CACHE", str(tmp_path / "cache"))
    rng = np.random.default_rng(1)
    names, position = [f"rs{i}" for i in range(SNPS)], 10_000 * np.arange(1, SNPS + 1)
    bim = {"chromosome": "1", "snp": names, "cm": 0.0, "position": position}
    bim = pd.DataFrame(bim).assign(allele_1="A", allele_2="G")
    independent = rng.binomial(2, 0.4, (SNPS, PEOPLE)).astype(np.int8)
    copied_from = np.maximum.accumulate(np.arange(SNPS) * (rng.random(SNPS) < 0.4))
    write_fileset(tmp_path / "panel", bim, numbered_people(PEOPLE), [independent[copied_from]])
    z = dict(zip(TRAITS, rng.normal(size=(3, SNPS)), strict=True))
    z["x"][STRONG], z["y"][STRONG] = 20, 10
    for trait, file in TRAITS.items():
        table = pd.DataFrame({"SNP": names, "A1": "A", "A2": "G", "N": N, "Z": z[trait]})
        if trait == "y":
            table.loc[::2, ["A1", "A2"]] = "G", "A"
            table.loc[::2, "Z"] *= -1
        table.drop(STRONG[:1] if trait == "hair" else []).to_csv(tmp_path / file, index=False)
    return tmp_path


def setting(folder, **parameters):
    given = {"traits": TRAITS, "negative_controls": ["hair"]} | parameters
    return checked(RealGwas, given, where="parameters", folder=folder)


def replicates(design, panel):
    engine = SumstatsEngine(Genotypes(path=panel))
    engine.check(design)
    engine.prepare([design], [SELECTION])
    cells = [Cell(design, number, 1) for number in range(engine.replicates(design, 50))]
    return engine, dict(zip(design.pairs, engine.simulate(cells), strict=True))


def test_every_pair_is_a_replicate_and_only_negative_controls_have_a_truth(folder):
    _, made = replicates(setting(folder), folder / "panel")
    assert list(made) == [("x", "hair"), ("x", "y"), ("y", "hair"), ("y", "x")]
    np.testing.assert_array_equal([p.truth.effect for p in made.values()], [0, np.nan, 0, np.nan])
    facts = made["x", "hair"].facts
    assert (facts["exposure"], facts["outcome"], facts["negative_control"]) == ("x", "hair", True)
    assert facts["ldsc_c2"] == pytest.approx(1, abs=3 * facts["ldsc_c2_se"])
    with pytest.raises(Skip, match="needs people"):
        made["x", "y"].view(Individuals, SELECTION)


def test_instruments_are_aligned_and_on_the_standardised_scale(folder):
    _, made = replicates(setting(folder), folder / "panel")
    instruments = made["x", "y"].view(Instruments, SELECTION)
    assert instruments.snp.tolist() == [f"rs{i}" for i in STRONG]
    np.testing.assert_allclose(instruments.beta_exposure, 20 / np.sqrt(N))
    np.testing.assert_allclose(instruments.beta_outcome / instruments.beta_exposure, 0.5)
    assert instruments.background.C[0, 1] == made["x", "y"].facts["ldsc_c12"]
    assert instruments.ld.shape == (len(STRONG), len(STRONG))
    assert made["x", "hair"].view(Instruments, SELECTION).snp.tolist() == list(instruments.snp[1:])


def test_an_exported_pair_can_be_fitted_again(folder):
    pair = replicates(setting(folder), folder / "panel")[1]["x", "y"]
    pair.export(folder, SELECTION)
    again = read_data(folder / "harmonised.tsv")
    assert again.view(GenomeWide).beta_outcome.tolist() == pair.snps.beta_outcome.tolist()
    assert again.view(Instruments).snp.tolist() == [f"rs{i}" for i in STRONG]


def test_files_are_cleaned_once_and_clumped_once_until_they_change(folder, monkeypatch):
    calls = []
    for module, name in (sumstats, "clean"), (pairs, "clump"):

        def counted(*arguments, name=name, call=getattr(module, name)):  # noqa: B008
            calls.append(name)
            return call(*arguments)

        monkeypatch.setattr(module, name, counted)

    def work():
        calls.clear()
        engine, made = replicates(setting(folder), folder / "panel")
        for pair in made.values():
            pair.view(Instruments, SELECTION)
        return calls.count("clean"), calls.count("clump"), engine.fingerprint(setting(folder))

    cleaned, clumped, fingerprint = work()
    assert (cleaned, clumped) == (3, 2)
    assert work() == (0, 0, fingerprint)
    with (folder / "y.tsv").open("a") as file:
        file.write("rs99999,A,G,1000,1\n")
    cleaned, clumped, changed = work()
    assert (cleaned, clumped) == (1, 1)
    assert changed != fingerprint


def test_tables_say_what_was_dropped(folder):
    (folder / "list").write_text("SNP\n" + "".join(f"rs{i}\n" for i in range(100, SNPS)))
    design = setting(folder, snps="list")
    tables = replicates(design, folder / "panel")[0].tables(design, [SELECTION])
    qc = tables["qc"].set_index(["trait", "reason"])["rows"]
    assert (qc["x", "not in the list of SNPs"], qc["x", "kept"]) == (100, SNPS - 100)
    assert tables["clumping"].set_index("trait")["instruments"].to_dict() == {"x": 9, "y": 9}


def test_a_run_scores_negative_controls_alone_and_writes_its_tables(folder):
    (folder / "study.yaml").write_text(
        f"design: gwas\ngenotypes: panel\nmethods: [ivw]\ninstruments: {{r2: 0.2}}\n"
        f"parameters: {{traits: {TRAITS}, negative_controls: [hair]}}"
    )
    run = simkit.run(folder / "study.yaml", out=folder / "out", jobs=1, progress=False)
    estimates = run.results.set_index(["exposure", "outcome"])["estimate"]
    assert (estimates["x", "y"], estimates["y", "x"]) == pytest.approx((0.5, 2))
    assert run.summary.set_index("metric").loc["type1_error", "n_used"] == 2
    assert "power" not in set(run.summary["metric"])
    assert pd.read_csv(folder / "out/qc.csv")["trait"].nunique() == 3
    assert pd.read_csv(folder / "out/clumping.csv")["instruments"].tolist() == [10, 10]


def test_traits_without_a_shared_snp_are_refused(folder):
    for file, rows in ("x.tsv", slice(1000)), ("y.tsv", slice(1000, None)):
        pd.read_csv(folder / file)[rows].to_csv(folder / file, index=False)
    with pytest.raises(InputError, match="'x' and 'y' share no SNP"):
        replicates(setting(folder), folder / "panel")


def test_all_unreadable_files_are_named_at_once(folder):
    with pytest.raises(InputError, match=r"traits\.a: .*a\.gz.*\ntraits\.b: .*b\.gz"):
        replicates(setting(folder, traits=TRAITS | {"a": "a.gz", "b": "b.gz"}), folder / "panel")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"negative_controls": ["Hair"]}, "unknown trait 'Hair'. Did you mean 'hair'"),
        ({"exposures": ["hair"]}, "an outcome only"),
        ({"traits": {"hair": "h.gz"}}, "give an exposure"),
        ({"traits": {"x": {"file": "x", "columns": {"effect": "B"}}}}, "'effect_allele'"),
    ],
)
def test_settings_are_checked(tmp_path, parameters, message):
    with pytest.raises(InputError, match=message):
        setting(tmp_path, **parameters)


def test_pairs_can_be_narrowed_and_traits_named_by_number(tmp_path):
    design = setting(tmp_path, traits=TRAITS | {50: "50.gz"}, exposures=[50], outcomes=["y"])
    assert design.pairs == [("50", "hair"), ("50", "y")]


@pytest.fixture(scope="module")
def height(real_data):
    files = {"fastgwa": "fastgwa_height_chr22.gz", "munged": "ldsc_height_chr22.sumstats.gz"}
    given = {"traits": files, "ld_scores": "../ldscores"}
    design = checked(RealGwas, given, where="parameters", folder=real_data / "sumstats")
    return Study(
        SumstatsEngine(Genotypes(path=real_data / "genotypes/eur_chr22_hm3")).panel, design
    )


def test_height_on_chromosome_22_has_the_ldsc_programs_heritability(height):
    traits = height.trait("fastgwa"), height.trait("munged")
    pair = pairs.TraitPair(*traits, height.ld_scores, negative_control=False)
    # ldsc.py --h2 (commit aa33296) on the munged file, with chromosome 22's LD scores.
    assert pair.facts["ldsc_h2_exposure"] == pytest.approx(0.0050, abs=0.0007)
    assert pair.facts["ldsc_c1"] == pytest.approx(1.239, abs=0.151)
    np.testing.assert_allclose(pair.snps.z_exposure, pair.snps.z_outcome, atol=0.001)
    in_panel = height.panel.sample().frequency[pair.rows]
    assert np.corrcoef(pair.snps.frequency, in_panel)[0, 1] > 0.98


@pytest.mark.skipif(not shutil.which("plink1.9"), reason="PLINK 1.9 is not installed")
@pytest.mark.parametrize(("p", "r2"), [(5e-8, 0.001), (5e-5, 0.001), (1e-3, 0.1)])
def test_heights_clumps_are_plinks(height, real_data, tmp_path, p, r2):
    trait = height.trait("fastgwa")
    names = height.panel.snp[trait.rows]
    table = pd.read_csv(real_data / "sumstats/fastgwa_height_chr22.gz", sep="\t")
    table[table["SNP"].isin(names)].to_csv(tmp_path / "height", sep="\t", index=False)
    command = f"--clump height --clump-p1 {p} --clump-p2 {p} --clump-r2 {r2} --clump-kb 1000"
    panel = "--bfile", real_data / "genotypes/eur_chr22_hm3", "--memory", "200", "--threads", "1"
    subprocess.run(["plink1.9", *panel, *command.split()], cwd=tmp_path, capture_output=True)
    theirs = pd.read_csv(tmp_path / "plink.clumped", sep=r"\s+")["SNP"]
    assert set(names[trait.clumps(Selection(p_threshold=p, r2=r2)).index]) == set(theirs)
