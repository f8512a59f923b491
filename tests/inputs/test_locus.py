import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from simkit import InputError, Locus, Skip
from simkit.genotypes.fileset import Fileset, write_fileset
from simkit.inputs.locus import read_locus
from tests.methods.locus.cases import METHODS, REFERENCE, fit

CASE = REFERENCE / "polygenic-missing"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(CASE, tmp_path / "locus")


@pytest.fixture(scope="module")
def clean():
    return read_locus(CASE)


def edit(path, change):
    change(pd.read_csv(path, sep="\t")).to_csv(path, sep="\t", index=False)


def assert_same(found, expected, methods=METHODS):
    for name in methods:
        assert_allclose(*(fit(name, each).extra["score"] for each in (found, expected)), atol=1e-6)


def with_alleles(table):
    """Of four SNPs: one as it is, one swapped, one on the other strand, and one both."""
    kind = np.arange(len(table)) % 4
    table.iloc[kind % 2 == 1, 1:] *= -1
    return table.assign(A1=np.array(list("agTC"))[kind], A2=np.array(list("gaCT"))[kind], BP=7)


def test_rows_in_any_order_and_with_any_alleles(folder, clean):
    for name in "gwas", "eqtl":
        edit(folder / f"{name}.tsv", with_alleles)
    for seed, name in enumerate(["gwas", "eqtl", "trait", "expression"]):
        edit(
            folder / f"{name}.tsv", lambda table, seed=seed: table.sample(frac=1, random_state=seed)
        )
    edit(folder / "expression.tsv", lambda table: table.iloc[:, ::-1])
    locus = read_locus(folder)
    assert_same(locus, clean)
    assert_allclose(locus.z_eqtl, clean.z_eqtl)
    assert locus.facts["n_snps_flipped"] == 200


def test_plink_2_output_whose_effect_allele_is_ref_or_alt(folder, clean):
    def as_plink(table):
        ref = np.where(table.index % 2, "A", "G")
        columns = {"ID": table["SNP"], "REF": ref, "ALT": np.where(ref == "A", "G", "A")}
        return pd.DataFrame({"#CHROM": 1, **columns, "A1": "A", "T_STAT": table["z"]})

    edit(folder / "gwas.tsv", as_plink)
    assert_allclose(read_locus(folder).z_gwas, clean.z_gwas)


def test_genotypes_that_count_the_major_allele(folder, clean):
    files = Fileset(CASE / "locus")
    calls = files.calls(slice(None))
    tie = calls.mean(axis=1) == 1
    variants = files.variants.assign(
        allele_1=np.where(tie, "A", "G"), allele_2=np.where(tie, "G", "A")
    )
    write_fileset(
        folder / "locus", variants, files.people, [np.where(tie[:, None], calls, 2 - calls)]
    )
    for name in "gwas", "eqtl":
        edit(folder / f"{name}.tsv", lambda table: table.assign(effect_allele="A"))
    assert_same(read_locus(folder), clean)


def test_long_eqtl_tables_and_effects_with_errors(folder, clean):
    edit(folder / "eqtl.tsv", lambda table: table.melt("SNP", var_name="gene", value_name="z"))
    table = pd.read_csv(folder / "gwas.tsv", sep="\t")
    (folder / "gwas.tsv").unlink()
    effects = pd.DataFrame({"rsID": table["SNP"], "BETA": table["z"] / 4, "SE": 0.25})
    effects.to_csv(folder / "gwas.csv.gz", index=False)
    assert_same(read_locus(folder), clean)


def test_a_column_named_maf_is_a_gene_unless_it_holds_frequencies(folder):
    edit(folder / "eqtl.tsv", lambda table: table.assign(MAF=table["gene01"], EAF=0.3))
    assert list(read_locus(folder).genes[29:]) == ["gene30", "MAF"]


def test_snps_that_cannot_be_used_are_left_out_and_counted(folder, clean):
    def spoil(table):
        table = table.assign(A1="A", A2="G")
        table.loc[0, "A2"], table.loc[1, "z"], table.loc[2, "SNP"] = "C", np.nan, "."
        return pd.concat([table, table.loc[[3]].assign(z=9.0), table.loc[[20]]])

    edit(folder / "gwas.tsv", spoil)
    edit(folder / "eqtl.tsv", lambda table: table.drop([4, 5]))
    files = Fileset(CASE / "locus")
    calls = files.calls(slice(None))
    calls[6] = 0
    write_fileset(folder / "locus", files.variants, files.people, [calls])
    locus = read_locus(folder)
    counts = {"absent": 5, "mismatched": 1, "repeated": 1, "fixed": 1, "flipped": 0}
    assert {name: locus.facts[f"n_snps_{name}"] for name in counts} == counts
    assert locus.facts["n_snps"] == 393
    rest = Locus.from_arrays(z_gwas=clean.z_gwas[7:], z_eqtl=clean.z_eqtl[7:], dosages=calls[7:].T)
    assert_same(locus, rest, ["stwas", "cammel-factorization"])


def test_a_genes_absent_z_scores_come_from_ld(folder, clean):
    def blank(table):
        table.loc[::20, "gene03"] = np.nan
        return table.assign(gene05=np.nan)

    edit(folder / "eqtl.tsv", blank)
    locus = read_locus(folder)
    assert np.median(abs(locus.z_eqtl[::20, 2] - clean.z_eqtl[::20, 2])) < 0.01
    found = fit("stwas", locus)
    assert found.estimate[2] == pytest.approx(fit("stwas", clean).estimate[2], abs=0.2)
    assert (locus.facts["n_z_imputed"], found.extra["n_no_signal"]) == (20, 1)


def test_the_independent_block_is_matched_by_person(folder, clean):
    files, order = Fileset(CASE / "independent"), np.roll(np.arange(300), 7)
    people, calls = files.people.iloc[order], files.calls(slice(None), order)
    write_fileset(folder / "independent", files.variants, people, [calls])
    assert_same(read_locus(folder), clean, ["cammel-projection"])
    write_fileset(folder / "independent", files.variants, people[1:], [calls[:, 1:]])
    with pytest.raises(Skip, match=r"independent\.fam must list each person"):
        fit("cammel-projection", read_locus(folder))


@pytest.mark.parametrize(
    "name", ["locus.bed", "locus.bim", "locus.fam", "gwas.tsv", "eqtl.tsv", "independent.bim"]
)
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"{name} does not exist"):
        read_locus(folder)


@pytest.mark.parametrize(
    ("pattern", "method"),
    [("independent.*", "cammel-projection"), ("trait.tsv", "otwas"), ("expression.tsv", "otwas")],
)
def test_an_optional_file_costs_only_its_method(folder, clean, pattern, method):
    for path in folder.glob(pattern):
        path.unlink()
    locus = read_locus(folder)
    with pytest.raises(Skip, match=pattern):
        fit(method, locus)
    assert_same(locus, clean, set(METHODS) - {method})


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("gwas", lambda table: table.assign(SNP="x" + table["SNP"]), "none of its SNPs, such as"),
        ("gwas", lambda table: table.assign(A1="A", A2="C"), "no SNP has the alleles"),
        ("gwas", lambda table: table.assign(z=np.inf), "line 2, column 'z': must be a z-score"),
        ("gwas", lambda table: table.rename(columns={"z": "p"}), "add a column 'z'"),
        ("gwas", lambda table: table[:0], "no rows"),
        ("eqtl", lambda table: table[["SNP"]], "a column of z-scores for each gene"),
        ("eqtl", lambda table: table.assign(gene02="high"), "column 'gene02': must be a number"),
        ("trait", lambda table: table.assign(IID="same"), "line 3.*must name each person once"),
    ],
)
def test_bad_tables(folder, name, change, message):
    edit(folder / f"{name}.tsv", change)
    with pytest.raises(InputError, match=rf"{name}\.tsv.*{message}"):
        read_locus(folder)


def test_saige_counts_its_second_allele(folder, clean):
    def as_saige(table):
        columns = {"Allele1": "G", "Allele2": "A", "AF_Allele2": 0.3, "p.value": 0.5}
        return pd.DataFrame({"rsid": table["SNP"], "BETA": table["z"] / 2, "SE": 0.5, **columns})

    edit(folder / "gwas.tsv", as_saige)
    assert_allclose(read_locus(folder).z_gwas, clean.z_gwas)
    edit(folder / "gwas.tsv", lambda table: table.drop(columns="p.value"))
    with pytest.raises(InputError, match="Rename the two columns to effect_allele"):
        read_locus(folder)


def test_the_rows_of_plink_s_covariates_are_passed_over(folder, clean):
    def as_plink(table):
        columns = {"REF": "G", "ALT": "A", "A1": "A", "TEST": "ADD", "OBS_CT": 500}
        additive = pd.DataFrame({"ID": table["SNP"], **columns, "T_STAT": table["z"]})
        return pd.concat([additive, additive.assign(TEST="age", T_STAT=3.0)])

    edit(folder / "gwas.tsv", as_plink)
    assert_allclose(read_locus(folder).z_gwas, clean.z_gwas)


def test_gtex_counts_the_second_allele_of_a_variant_s_name(folder, clean):
    files = Fileset(CASE / "locus")
    snps = files.variants["snp"]
    names = {snp: f"chr1_{at}_{'A_G' if at % 2 else 'G_A'}_b38" for at, snp in enumerate(snps)}
    variants = files.variants.assign(snp=snps.map(names))
    write_fileset(folder / "locus", variants, files.people, [files.calls(slice(None))])
    edit(folder / "gwas.tsv", lambda table: table.assign(SNP=table["SNP"].map(names)))

    def as_gtex(table):
        long = table.melt("SNP", var_name="gene_id", value_name="z")
        name = long.pop("SNP").map(names)
        sign = np.where(name.str.endswith("_A_b38"), 1, -1)
        return long.assign(variant_id=name, slope=sign * long.pop("z") / 2, slope_se=0.5)

    edit(folder / "eqtl.tsv", as_gtex)
    assert_allclose(read_locus(folder).z_eqtl, clean.z_eqtl)
