"""Every real-data figure, end to end at toy scale: on the phenome, and on downloaded files."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.special import ndtr
from typer.testing import CliRunner

import simkit
from simkit.cli import app
from simkit.designs.gwas import Source as GwasFile
from simkit.figures.captions import provenance
from simkit.figures.catalogue import chosen
from simkit.figures.drawing import rows_of
from simkit.figures.source import Source
from simkit.genotypes.fileset import numbered_people
from simkit.gwas.sumstats.reading import open_sumstats
from simkit.support.yaml_files import write_yaml
from simkit.tasks.downloads import Downloads, table_s2
from tests.tiny import tiny_calls, write_calls

FIGURES = {figure.id: figure for figure in chosen(["real-data"])[0].figures}
TOY = {"n_traits": 8, "n_foreground": 20, "fst": 0, "stratification": 0}
TOY |= {"min_h2": 0.4, "foreground_share": 0.8, "min_sample": 0.8, "max_effect": 0.5}
N_SNPS = 1500

ATLAS = "SNP=place CHR BP A1 TEST NMISS=n {}SE P A2 MAF=f SNPID_UKB=rs MAF_UKB=f INFO_UKB=info"
SANGER = "MarkerName=place Allele1=A2 Allele2=A1 Effect=b StdErr=SE P.value=P Direction=TEST"
BOLT = "SNP=rs CHR BP ALLELE1=A1 ALLELE0=A2 A1FREQ=f INFO=info BETA{0}=b SE{0}=SE P{0}=P"
# Each file's header, with what a column holds where its name does not say.
HEADERS = {
    "Height (GIANT)": "MarkerName=rs Allele1=A1 Allele2=A2 Freq.Allele1.HapMapCEU=f b SE p=P N=n",
    "CAD": "markername=rs chr=CHR bp_hg19=BP effect_allele=A1 noneffect_allele=A2 "
    "effect_allele_freq=f median_info=info beta=b se_dgc=SE p_dgc=P",
    "CD": SANGER,
    "IBD": SANGER,
    "RA": "SNPID=rs Chr=CHR Position(hg19)=BP A1 A2 OR(A1)=OR OR_95%CIlow=f P-val=P",
    "Urate": "MarkerName=rs n_total=n A1 A2 beta=b se=SE p_gc=P",
    "T2D": "SNP=place Chr=CHR Pos=BP EA=A1 NEA=A2 EAF=f Beta=b SE Pvalue=P Neff=n",
    "ASD": "chr=CHR bp_hg19=BP snp=rs A1 A2 or=OR b se=SE p=P freq_A1=f info N=n",
    "AD": "Chromosome=CHR Position=BP MarkerName=rs Effect_allele=A1 Non_Effect_allele=A2 Beta=b "
    "SE Pvalue=P",
    "Anorexia": "CHROM=CHR POS=BP ID=rs REF=A2 ALT=A1 BETA=b SE PVAL=P IMPINFO=info NCAS=n NCON=n",
    "SCZ": "SNP=long Freq.A1=f CHR BP A1 A2 OR SE P",
    "Smoking": "CHROM=CHR POS=BP RSID=rs REF=A2 ALT=A1 AF=f PVALUE=P BETA=b SE N=n EFFECTIVE_N=n",
    "Depression": "RSID=rs SNP=place CHR POS=BP A1 A2 MAF_UKB=f Z=z P N=n INFO_UKB=info",
    "Alcohol": "MarkerName=rs CHR POS=BP A1 A2 EAF_A1=f Beta=b SE Pval=P",
    "Daytime sleepiness": BOLT.format(""),
    "Insomnia": BOLT.format("_INSOMNIA"),
    "Income": "SNP=rs Chr=CHR BPos=BP Non_effect_Allele=A2 Effect_Allele=A1 Beta=b "
    "Standard_Error_of_Beta=SE P",
    "NEB": "SNPID=rs CHR POS=BP A1 A2 Freq_HapMap=f Zscore=z Pvalue=P",
    "SWB": "MarkerName=rs CHR POS=BP A1 A2 EAF=f Beta=b SE Pval=P",
}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phenome")
    panel = write_calls(folder / "tiny", tiny_calls(3000, N_SNPS))
    return simkit.reproduce(
        "real-data", out=folder / "out", genotypes=panel, set=TOY, jobs=1, progress=False
    )


def test_every_figure_has_numbers_in_every_panel_and_no_fit_fails(done):
    assert list(done.figures) == [*(f"S{n}" for n in range(13, 34)), "table-S3", "table-S4"]
    panels = [pd.read_csv(done.folder / f"{name}.csv")["panel"].nunique() for name in FIGURES]
    assert panels == [1, 4, 4, 4, *[8] * 5, *[1] * 9, 4, 1, 1, 1, 1]
    assert len(pd.read_csv(done.folder / "S13.csv")) == 10
    assert pd.read_csv(done.folder / "S16.csv")["method"].nunique() == 14
    assert set(pd.read_csv(done.folder / "S18.csv")["outcome"]) == {"Control 2"}
    for run in done.runs.values():
        assert set(run.results["status"]) <= {"ok", "skipped"}


def test_simulated_figures_say_so_and_have_no_real_trait_or_verdict(done):
    sources = {name: Source(run) for name, run in done.runs.items()}
    for figure in FIGURES.values():
        assert provenance(figure.rows[0], sources).startswith("SIMULATED DATA")
    page = re.sub(r"base64,[^\"]*", "", (done.folder / "index.html").read_text())
    assert not [name for name in table_s2()["traits"] if re.search(rf"\b{re.escape(name)}\b", page)]
    assert done.claims.empty


def test_a_foreground_without_direct_effects_is_named_as_the_cause_of_a_flat_curve(done):
    sources = {name: Source(run) for name, run in done.runs.items()}
    [[(panel, numbers)]] = rows_of(FIGURES["S13"], sources)
    for tau2, note in (0.0, "r_f changes no estimate"), (1e-5, "would be 0 at r_f"):
        axes = Figure().add_subplot()
        panel.draw(axes, numbers.assign(tau2=tau2), {})
        assert note in axes.get_xlabel()


def write_download(folder, trait, z):
    """A small file with the name and header of the trait's real one. Half the rows swap alleles."""
    name = table_s2()["traits"][trait]["file"]
    n = table_s2()["traits"][trait].get("n", 100_000)
    number, swapped = np.arange(1, len(z) + 1), np.arange(len(z)) % 2
    z, se = np.where(swapped, -z, z), n**-0.5
    held = pd.DataFrame({"CHR": 1, "BP": 20_000 * number, "rs": [f"rs{n}" for n in number]})
    held = held.assign(A1=np.where(swapped, "G", "A"), A2=np.where(swapped, "A", "G"), TEST="ADD")
    held = held.assign(z=z, b=z * se, OR=np.exp(z * se), SE=se, P=2 * ndtr(-abs(z)))
    held = held.assign(n=n, f=0.3, info=0.99, place="1:" + held["BP"].astype(str) + "_A_G")
    held["long"] = held["rs"] + ":" + held["BP"].astype(str) + ":A:G"
    header = HEADERS.get(trait) or ATLAS.format("OR " if "logistic" in name else "BETA=b ")
    columns = [column.split("=") for column in header.split()]
    table = pd.DataFrame({column[0]: held[column[-1]] for column in columns})
    table.to_csv(folder / name, sep="," if name.endswith("csv") else "\t", index=False)


def test_each_of_the_31_headers_gives_the_effect_of_its_effect_allele(tmp_path):
    z = np.array([2.0, 3.0, -4.0, -0.5])
    for trait in table_s2()["traits"]:
        write_download(tmp_path, trait, z)
    traits = Downloads(tmp_path).scenario("phenome")["parameters"]["traits"]
    assert len(traits) == 31
    for trait, source in traits.items():
        rows = next(open_sumstats(GwasFile(**source)).chunks())
        of_a = np.where(rows["effect_allele"] == "A", rows["z"], -rows["z"])
        assert of_a == pytest.approx(z), trait
        assert (rows["n"] > 40_000).all(), trait


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    """Six of the files, in which BMI acts on T2D by 0.3."""
    folder, rng = tmp_path_factory.mktemp("downloads"), np.random.default_rng(1)
    calls = tiny_calls(1000, N_SNPS)
    write_calls(folder / "panel", calls)
    ld = np.corrcoef(calls) * (abs(np.subtract.outer(*[np.arange(N_SNPS)] * 2)) < 20)
    effects = rng.normal(size=(5, N_SNPS)) * np.where(rng.random((5, N_SNPS)) < 0.02, 12, 0.7)
    bmi, t2d, height, hair, scz = effects @ ld
    means = {"BMI": bmi, "T2D": 0.3 * bmi + 0.3 * t2d, "Hair: black": hair, "SCZ": scz}
    for trait, mean in (means | {"Height (GIANT)": height, "Height (UKBB)": height}).items():
        write_download(folder, trait, mean + rng.normal(size=N_SNPS))
    return folder


def test_downloads_take_the_place_of_the_phenome_and_the_missing_are_listed(downloads, tmp_path):
    words = ["figures", "S13,S14,S17,S22,table-S3", "--data", downloads, "--out", tmp_path]
    words += ["--genotypes", downloads / "panel", "--methods", "ivw,mr-apss-v1", "--jobs", "1"]
    printed = CliRunner().invoke(app, list(map(str, words))).output
    assert "Drew S13, S14, S22." in printed, printed
    assert "Left out for want of data: S17, table-S3" in printed
    assert printed.count("Missing: ") == 25 + 1
    assert table_s2()["traits"]["Insomnia"]["source"] in printed

    marks = pd.read_csv(tmp_path / "S22.csv", index_col=["exposure", "outcome"])
    assert len(marks) == 5 * 4
    assert marks.loc[("BMI", "T2D"), "mark"] == "positive"
    assert marks.loc[("BMI", "T2D"), "estimate"] == pytest.approx(0.3, abs=0.1)
    assert marks.loc[("Height (GIANT)", "Height (UKBB)"), "alike"]
    assert marks.loc[("SCZ", "BMI"), "n_instruments"] > 4
    assert set(pd.read_csv(tmp_path / "S13.csv")["outcome"]) == {"T2D"}
    page = (tmp_path / "index.html").read_text()
    assert "Missing: Insomnia" in page
    assert f"--data {shlex.quote(str(downloads))}" in page
    run = simkit.load(tmp_path / "scenarios/real")
    assert not run.manifest.simulated


def test_the_figures_on_people_take_a_cohort_from_the_same_folder(downloads, tmp_path):
    rng = np.random.default_rng(1)
    traits = {name: rng.normal(size=1000) for name in ("weight", "hair")}
    numbered_people(1000).assign(**traits).to_csv(tmp_path / "traits.csv", index=False)
    parameters = {"phenotypes": "traits.csv", "negative_controls": ["hair"]}
    cohort = {"design": "cohort", "genotypes": str(downloads / "panel"), "parameters": parameters}
    write_yaml(cohort, tmp_path / "cohort.yaml")
    plan = simkit.reproduce(
        "S17", data=tmp_path, genotypes="other", out=tmp_path / "out", dry_run=True
    )
    [study] = plan.studies
    assert (study.settings[0].design.pairs, len(study.entries)) == ([("weight", "hair")], 14)


def test_the_reference_panel_goes_to_the_downloads_and_not_to_the_simulations(downloads, tmp_path):
    options = {"data": downloads, "genotypes": downloads / "panel", "dry_run": True}
    plan = simkit.reproduce("S2", "S22", out=tmp_path, **options)
    panels = {study.name: study.engine.genotypes.title for study in plan.studies}
    assert panels == {"fig-s2-pleiotropy": "biobank", "real": "panel"}


def test_data_that_allow_no_figure_are_refused_with_what_is_needed(downloads, tmp_path):
    options = {"out": tmp_path / "out", "dry_run": True}
    with pytest.raises(simkit.InputError, match=r"Missing: BMI. Save f.21001.*from https://atlas"):
        simkit.reproduce("real-data", data=tmp_path, **options)
    with pytest.raises(simkit.InputError, match="--data needs --genotypes"):
        simkit.reproduce("S22", data=downloads, **options)
    with pytest.raises(simkit.InputError, match="--data is for the real-data figures"):
        simkit.reproduce("S2", data=downloads, **options)
