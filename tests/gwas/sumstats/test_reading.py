import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from simkit.designs.gwas import Source
from simkit.gwas.sumstats.formats import formats
from simkit.gwas.sumstats.reading import open_sumstats
from simkit.support.errors import InputError

# One SNP in every format: each copy of A (frequency 0.3) rather than G lowers the trait, z = -2.
VALUES = {"p": 2 * norm.sf(2), "lp": -np.log10(2 * norm.sf(2)), "odds": np.exp(-0.1)}
VCF = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT study\n"
FILES = [
    (
        "GWAS-SSF",
        "chromosome base_pair_location effect_allele other_allele beta standard_error "
        "effect_allele_frequency p_value variant_id rsid n\n"
        "7 500 A G -0.1 0.05 0.3 {p} 7_500_G_A rs1 1000",
    ),
    (
        "GWAS Catalog",
        "hm_rsid hm_chrom hm_pos hm_other_allele hm_effect_allele hm_beta hm_odds_ratio "
        "hm_effect_allele_frequency chromosome base_pair_location effect_allele other_allele "
        "p_value odds_ratio standard_error n\n"
        "rs1 7 500 G A NA {odds} 0.3 7 9 G A {p} 1.1 0.05 1000",
    ),
    ("LDSC", "SNP A1 A2 N Z\nrs1 A G 1000.000 -2"),
    (
        "PLINK 2",
        "#CHROM POS ID REF ALT A1 TEST OBS_CT OR LOG(OR)_SE Z_STAT P\n"
        "7 500 rs1 A G A ADD 1000 {odds} 0.05 -2 {p}",
    ),
    (
        "BOLT-LMM",
        "SNP CHR BP GENPOS ALLELE1 ALLELE0 A1FREQ N BETA SE P_BOLT_LMM_INF\n"
        "rs1 7 500 0.01 A G 0.3 1000 -0.1 0.05 {p}",
    ),
    (
        "REGENIE",
        "CHROM GENPOS ID ALLELE0 ALLELE1 A1FREQ INFO N TEST BETA SE CHISQ LOG10P EXTRA\n"
        "7 500 rs1 G A 0.3 1 1000 ADD -0.1 0.05 4 {lp} NA",
    ),
    (
        "SAIGE",
        "CHR POS MarkerID Allele1 Allele2 AF_Allele2 BETA SE Tstat p.value p.value.NA N_case "
        "N_ctrl\nchr7 500 rs1 G A 0.3 -0.1 0.05 9 {p} 0.9 100 900",
    ),
    ("fastGWA", "CHR SNP POS A1 A2 N AF1 BETA SE P\n7 rs1 500 A G 1000 0.3 -0.1 0.05 {p}"),
    (
        "METAL",
        "MarkerName Allele1 Allele2 Weight Zscore P-value Direction HetPVal\n"
        "7:500 a g 1000.00 -2 {p} -+ 0.5",
    ),
    (
        "de Lange",
        "MarkerName Allele1 Allele2 Effect StdErr P.value Direction Min_single_cohort_pval N\n"
        "7:500 g a -0.1 0.05 {p} --+ 0.01 1000",
    ),
    (
        "FinnGen",
        "#chrom pos ref alt rsids pval mlogp beta sebeta af_alt n\n"
        "7 500 G A rs1,rs2 {p} {lp} -0.1 0.05 0.3 1000",
    ),
    (
        "Neale",
        "variant minor_allele low_confidence_variant n_complete_samples AC beta se pval\n"
        "7:500:G:A G false 1000 600 -0.1 0.05 {p}",
    ),
    ("GWAS-VCF", VCF + "7 500 rs1 G A . PASS AF=0.3 SS:LP:ES:AF:SI:EZ 1000:{lp}:-0.1:0.3:."),
    (
        "GWAS-VCF",
        "##SAMPLE=<ID=study,TotalControls=900.0,TotalCases=100.0>\n"
        + VCF
        + "7 500 rs1 G A . PASS . ES:SE -0.1:0.05",
    ),
    ("SSGAC", "MarkerName CHR POS A1 A2 EAF Beta SE Pval N\nrs1 7 500 A G 0.3 -0.1 0.1 {p} 1000"),
    ("plain", "rsID EA NEA EAF OR SE N\nrs1 A G 0.3 {odds} 0.05 1000"),
]


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "gwas.txt").write_text(text.format(**VALUES) + "\n")
        sumstats = open_sumstats(Source(file=tmp_path / "gwas.txt", **options))
        return pd.concat(sumstats.chunks()).assign(format=sumstats.layout.format)

    return from_text


@pytest.mark.parametrize(("name", "text"), FILES, ids=[name for name, _ in FILES])
def test_every_format_gives_the_effect_allele_and_its_sign(read, name, text):
    row = read(text).iloc[0]
    assert row["format"] == name
    assert (row["effect_allele"].upper(), row["other_allele"].upper()) == ("A", "G")
    assert (row["z"], row["n"]) == pytest.approx((-2, 1000))
    assert row["frequency"] == 0.3 or np.isnan(row["frequency"])
    assert row["snp"] in ("rs1", "7:500", "7:500:G:A")
    assert name in ("LDSC", "plain") or (row["chromosome"], row["position"]) == (7, 500)


def test_no_format_goes_untested():
    assert {name for name, _ in FILES} == set(formats())


def test_a_mapping_needs_only_what_the_header_leaves_in_doubt(read):
    text = "SNP Allele1 Allele2 b se N\nrs1 G A -0.1 0.05 1000"
    with pytest.raises(InputError, match=r"does not say which allele.*columns: \{effect_allele"):
        read(text)
    row = read(text, columns={"effect_allele": "allele2", "other_allele": "allele1"}, n=77).iloc[0]
    assert (row["effect_allele"], row["z"], row["n"]) == ("A", -2, 77)


def test_a_mapped_effect_replaces_the_formats(read):
    text = "SNP A1 A2 N Z mine err\nrs1 A G 1000 5 -0.1 0.05"
    assert read(text, columns={"beta": "mine", "se": "err"})["z"].tolist() == [-2]


def test_p_values_too_small_for_a_double_stay_the_strongest(read):
    rows = (
        "a A G -0.5 0.01 0",
        "b A G 0.6 0.01 1e-900",
        "c A G 0.7 0.01 1e-200",
        "d A G -1 NA 1e-300",
    )
    z = read("\n".join(["snp ea nea beta se p", *rows]), n=1000)["z"]
    assert z.tolist() == pytest.approx([-50, 60, 70, -37.07], abs=0.1)
    z = read("snp ea nea beta mlogp\na A G 1 544.6636", n=1000)["z"]
    assert z.tolist() == pytest.approx([50], abs=1e-3)


@pytest.mark.parametrize(("column", "zero"), [("p", "0.0000"), ("mlogp", "Inf"), ("mlogp", 999)])
def test_a_p_value_rounded_to_zero_does_not_inflate_z(read, column, zero):
    text = f"snp ea nea beta se {column}\na A G -0.09 0.01 {zero}"
    assert read(text, n=1000)["z"].tolist() == pytest.approx([-9])


def test_a_p_value_of_zero_gives_no_z_by_itself(read):
    assert read("snp ea nea beta p\na A G 0.1 0", n=1000)["z"].isna().all()


def test_a_maf_above_a_half_is_that_of_the_major_allele(read):
    row = read("snp ea nea z maf\na A G 1 0.99", n=1000).iloc[0]
    assert row["maf"] == pytest.approx(0.01)


def test_an_effect_rounded_to_zero_has_no_sign(read):
    assert read("snp ea nea beta p\na A G 0.000 0.01", n=1000)["z"].tolist() == [0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "MarkerName Allele1 Allele2 AF_Allele2 BETA p.value Direction N\nrs1 A G .3 1 .5 + 9",
            "fits SAIGE and METAL, which differ",
        ),
        ("SNP A1 A2 effect_allele Z N\nrs1 A G G 1 9", "lacks the second allele"),
        ("snp ea nea beta effect se n\nrs1 A G 1 2 1 9", "both 'beta' and 'effect'"),
        ("snp ea nea p n\nrs1 A G 0.1 9", "no signed effect"),
        ("snp ea nea beta n\nrs1 A G 0.1 9", "neither a standard error nor"),
        ("ea nea z n\nA G 0.1 9", "neither the SNPs' names nor"),
        ("snp ea nea z\nrs1 A G 0.1", "no sample size.*n: "),
        ("snp ea nea beta se n\nrs1 A G 1 1 9\nrs2 A G err 1 9", "line 3, column 'beta'.*'err'"),
        ("snp ea nea beta p n\nrs1 A G 1 7.3 9", "line 2, column 'p'.*minus_log10_p"),
        ("snp ea nea z eaf n\nrs1 A G 1 30 9", "line 2, column 'eaf'.*at most 1"),
        ("snp ea nea or se n\nrs1 A G -0.1 1 9", "line 2, column 'or'.*log odds"),
        ("snp ea nea beta se n" + "\nrs1 A G 1.01 1 9" * 200, "odds_ratio: beta"),
        (VCF + "7 500 rs1 G A . PASS . ES:SE x:0.05", "line 2, column 'ES'"),
        (VCF.replace("study", "a b") + "7 500 rs1 G A . PASS . EZ 1 2", "2 studies.*sample"),
    ],
)
def test_what_is_in_doubt_is_refused(read, text, message):
    with pytest.raises(InputError, match=rf"gwas\.txt.*{message}"):
        read(text)


# Each file's first row, as its columns are documented: format, effect allele, other allele, z.
REAL = {
    "bolt_lmm.txt.gz": ("BOLT-LMM", "A", "G", 0.00264606 / 0.000297398),
    "fastgwa_height_chr22.gz": ("fastGWA", "A", "G", -0.0027253 / 0.00337976),
    "finngen_R9_AB1_ACTINOMYCOSIS.gz": ("FinnGen", "A", "G", -0.379548 / 1.78372),
    "gwas_catalog_old_GCST006090.h.tsv.gz": ("GWAS Catalog", "A", "G", -0.06619 / 0.04952),
    "gwas_ssf_GCST90293086.h.tsv.gz": ("GWAS-SSF", "G", "A", 0.0337379 / 0.00989031),
    "gwas_vcf_als.vcf": ("GWAS-VCF", "A", "G", 0.79),
    "gwas_vcf_bmi.vcf.gz": ("GWAS-VCF", "C", "G", -0.0067 / 0.0145),
    "ldsc_height_chr22.sumstats.gz": ("LDSC", "A", "G", -0.806),
    "metal_glucose_samplesize.tbl": ("METAL", "t", "c", 1.121),
    "metal_glucose_stderr.tbl": ("METAL", "t", "c", 0.0122 / 0.0140),
    "metal_heterogeneity.txt": ("METAL", "t", "c", -0.0112 / 0.0203),
    "neale_bmi.tsv.bgz": ("Neale", "T", "C", 0.81799),
    "neale_diabetes.tsv.bgz": ("Neale", "T", "C", -0.230636),
    "plink2.glm.linear.gz": ("PLINK 2", "AC", "A", -0.0590759),
    "plink2.glm.logistic.hybrid.gz": ("PLINK 2", "AC", "A", 0.490369),
    "regenie_binary.regenie": ("REGENIE", "1", "2", 0.0775674 / 0.230001),
    "saige_binary.txt": ("SAIGE", "A", "C", 0.0665671 / 0.792437),
    "ssgac_education.txt": ("SSGAC", "A", "C", norm.isf(2.693e-24 / 2)),
}


@pytest.mark.parametrize("file", REAL)
def test_real_files(real_data, file):
    sumstats = open_sumstats(Source(file=real_data / "sumstats" / file, n=1000))
    row = pd.concat(sumstats.chunks()).iloc[0]
    assert (sumstats.layout.format, row["effect_allele"], row["other_allele"]) == REAL[file][:3]
    assert row["z"] == pytest.approx(REAL[file][3], abs=0.005)
