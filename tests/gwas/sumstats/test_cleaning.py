import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simkit.designs.gwas import QualityControl, Source
from simkit.gwas.sumstats.cleaning import clean, listed
from simkit.gwas.sumstats.ld_scores import read_ld_scores
from simkit.gwas.sumstats.matching import Catalogue
from simkit.gwas.sumstats.reading import open_sumstats
from simkit.support.errors import InputError

SNPS = 40
COMPLEMENT = str.maketrans("ACGT", "TGCA")
BIM = pd.DataFrame(
    {
        "chromosome": "6",
        "snp": [f"rs{i}" for i in range(SNPS)],
        "position": 1000 * np.arange(1, SNPS + 1),
        "allele_1": "A",
        "allele_2": "G",
    }
)


def gwas(**columns):
    table = {"snp": BIM["snp"], "chr": 6, "pos": BIM["position"], "ea": "A", "nea": "G"}
    table |= {"beta": np.linspace(0.01, 0.4, SNPS), "se": 0.1, "eaf": 0.3, "info": 1.0, "n": 1e3}
    return pd.DataFrame(table | columns)


def cleaned(folder, table, bim=BIM, **limits):
    table.to_csv(folder / "gwas.csv", index=False)
    sumstats = open_sumstats(Source(file=folder / "gwas.csv"))
    return clean(sumstats, Catalogue(bim), QualityControl(**limits), {})


def dropped(result):
    counts = result.log.set_index("reason")["rows"]
    assert counts["read"] == counts.drop("read").sum()
    return counts.drop(["read", "kept"]).loc[lambda rows: rows > 0].to_dict()


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.booleans()), min_size=SNPS))
def test_a_swap_flips_effect_and_frequency_and_a_strand_flips_neither(tmp_path_factory, changes):
    swap, strand, lower = np.array(changes[:SNPS]).T
    table = gwas()
    table.loc[swap, ["ea", "nea", "eaf"]] = "G", "A", 0.7
    table.loc[swap, "beta"] *= -1
    for name in "ea", "nea":
        table.loc[strand, name] = table.loc[strand, name].str.translate(COMPLEMENT)
        table.loc[lower, name] = table.loc[lower, name].str.lower()
    result = cleaned(tmp_path_factory.mktemp("alleles"), table[::-1])
    assert result.place.tolist() == list(range(SNPS))
    np.testing.assert_allclose(result.z, np.linspace(0.1, 4, SNPS))
    np.testing.assert_allclose(result.frequency, 0.3)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"snp": "rs999"}, "not among the panel's common SNPs"),
        ({"info": 0.9}, "low INFO or confidence"),
        ({"ea": "I", "nea": "D"}, "alleles are not two of A, C, G, T"),
        ({"ea": "AT"}, "alleles are not two of A, C, G, T"),
        ({"nea": None}, "alleles are not two of A, C, G, T"),
        ({"nea": "A"}, "alleles are not two of A, C, G, T"),
        ({"nea": "T"}, "A/T or C/G"),
        ({"nea": "T", "eaf": None}, "A/T or C/G"),
        ({"nea": "C"}, "alleles differ from the panel's"),
        ({"se": 0}, "no valid effect, SE, p-value or N"),
        ({"beta": np.inf}, "no valid effect, SE, p-value or N"),
        ({"n": None}, "no valid effect, SE, p-value or N"),
        ({"eaf": 0.96}, "rare"),
        ({"n": 10}, "N over 5 SD from its mean"),
    ],
)
def test_a_bad_row_goes_alone_and_is_counted(tmp_path, fault, reason):
    table = gwas()
    table.loc[3, list(fault)] = list(fault.values())
    result = cleaned(tmp_path, table)
    assert dropped(result) == {reason: 1}
    assert result.place.tolist() == [i for i in range(SNPS) if i != 3]


def test_a_row_without_info_or_frequency_passes_and_so_does_a_lone_row(tmp_path):
    assert cleaned(tmp_path, gwas(info=None, eaf=None)[:1]).place.tolist() == [0]


def test_repeats_count_once_and_conflicting_rows_not_at_all(tmp_path):
    result = cleaned(tmp_path, pd.concat([gwas(), gwas()[:1], gwas(beta=-1)[1:2]]))
    assert dropped(result) == {"exact repeat of an earlier row": 1, "several rows for one SNP": 2}
    assert result.place[:2].tolist() == [0, 2]


def test_the_mhc_and_sex_chromosomes_go(tmp_path):
    bim = BIM.copy()
    bim.loc[38, "position"], bim.loc[39, "chromosome"] = 30_000_000, "X"
    assert dropped(cleaned(tmp_path, gwas(), bim)) == {"in the MHC": 1, "not on an autosome": 1}
    assert len(cleaned(tmp_path, gwas(), bim, drop_mhc=False).z) == SNPS - 1


def test_the_strongest_snps_go_only_on_request(tmp_path):
    table = gwas(beta=np.r_[0.9, np.full(SNPS - 1, 0.1)])
    assert len(cleaned(tmp_path, table).z) == SNPS
    assert cleaned(tmp_path, table, drop_strongest=True).place[0] == 1


def test_rows_are_found_by_position_where_either_side_has_no_rsids(tmp_path):
    by_place = "chr6:" + BIM["position"].astype(str)
    for table, bim in [
        (gwas().drop(columns="snp"), BIM),
        (gwas(snp=by_place).drop(columns=["chr", "pos"]), BIM),
        (gwas(snp=BIM["snp"].str.upper().where(BIM.index > 9)), BIM),
        (gwas(), BIM.assign(snp=by_place)),
    ]:
        assert cleaned(tmp_path, table, bim).place.tolist() == list(range(SNPS))


def test_on_another_build_names_serve_and_positions_do_not(tmp_path):
    # Shifted by one SNP, the nameless row lands on a SNP that is not its own.
    shifted = gwas(pos=BIM["position"] - 1000, snp=BIM["snp"].where(BIM.index != 5))
    result = cleaned(tmp_path, shifted)
    assert result.place.tolist() == [i for i in range(SNPS) if i != 5]
    assert "another build" in result.log["note"].iloc[-1]
    with pytest.raises(InputError, match=r"gwas\.csv.*another genome build.*only 1 of 40"):
        cleaned(tmp_path, gwas(pos=np.r_[1000, BIM["position"][1:] + 7]).drop(columns="snp"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (gwas(snp="rs777"), "none of its 40 rows.*'rs777'.*'rs0'"),
        (gwas()[:0], "has no rows"),
        (gwas(ea="1", nea="2"), "no SNP passes.*not two of A, C, G, T: 40"),
    ],
)
def test_an_empty_overlap_is_explained(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        cleaned(tmp_path, table)


def test_a_list_of_snps_marks_the_panels(tmp_path):
    (tmp_path / "list").write_text("SNP A1 A2\nrs2 A G\nrs999 A G\n")
    assert np.flatnonzero(listed(tmp_path / "list", Catalogue(BIM))).tolist() == [2]


def test_ld_scores_count_the_snps_of_the_panels_chromosomes(tmp_path):
    for stem, chromosome, count in ("ld.6", 6, 500), ("ld.6_old", 6, 1), ("ld.7", 7, 900):
        rows = f"CHR SNP BP MAF L2\n{chromosome} rs{1 if chromosome == 6 else 99} 2000 0.2 2.5\n"
        (tmp_path / f"{stem}.l2.ldscore").write_text(rows)
        (tmp_path / f"{stem}.l2.M_5_50").write_text(f"{count}\n")
    for path in tmp_path, tmp_path / "ld.":
        found = read_ld_scores(path, Catalogue(BIM))
        np.testing.assert_array_equal(found.scores[:3], [np.nan, 2.5, np.nan])
        assert found.n_snps == 500
    (tmp_path / "ld.7.l2.M_5_50").unlink()
    with pytest.raises(InputError, match=r"ld\.7\.l2\.M_5_50"):
        read_ld_scores(tmp_path, Catalogue(BIM))
    with pytest.raises(InputError, match="no folder or prefix"):
        read_ld_scores(tmp_path / "absent", Catalogue(BIM))
