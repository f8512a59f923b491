import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

from simkit import InputError
from simkit.genotypes.fileset import MISSING
from simkit.genotypes.sources import open_panel, panel_fingerprint, panel_people, panel_shape
from simkit.scenario.genotypes import Genotypes
from tests.plink import plink
from tests.tiny import tiny_calls, write_calls


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMKIT_CACHE", str(tmp_path / "cache"))


def table(**genotypes):
    """A panel's calls, labelled, in an order that does not depend on the shuffle."""
    panel = open_panel(Genotypes(**genotypes))
    return pd.DataFrame(panel.calls(slice(None)), panel.snp, panel.people["iid"]).sort_index(axis=1)


def test_untidy_variants(tmp_path):
    calls = tiny_calls(101, 8, missing=0.05)
    calls[1], calls[2], calls[3] = 2, MISSING, 1
    calls[4] = 2
    calls[4, :3] = 1
    prefix = write_calls(
        tmp_path / "untidy",
        calls,
        snp=["a", "fixed", "uncalled", "all-het", "rare", ".", ".", "early"],
        position=[20, 21, 22, 23, 24, 30, 30, 10],
        allele_1=["A", "A", "A", "A", "A", "AT", "ATT", "C"],
    )
    panel = open_panel(Genotypes(path=prefix))
    assert list(panel.snp) == ["early", "a", "._7", "._8"]
    assert list(panel.variants["allele_1"]) == ["C", "A", "AT", "ATT"]
    people = panel.people["iid"].str.removeprefix("p").astype(int) - 1
    np.testing.assert_array_equal(panel.calls(slice(None)), calls[[7, 0, 5, 6]][:, people])
    assert "rare" in open_panel(Genotypes(path=prefix, maf=0)).snp


@pytest.mark.parametrize(
    ("suffix", "damage", "message"),
    [
        ("bed", lambda data: data[:-1], r"x\.bed has .* cut short"),
        ("bed", lambda data: b"", r"x\.bed is not a SNP-major"),
        ("bim", lambda data: data[:-5], r"x\.bim is cut short"),
        ("bim", lambda data: b"".join(data.splitlines(True)[:-1]), r"x\.bed has .* cut short"),
        ("fam", lambda data: b"", r"x\.fam"),
        ("fam", None, r"x\.fam does not exist"),
    ],
)
def test_broken_files_are_named(tmp_path, suffix, damage, message):
    prefix = write_calls(tmp_path / "x", tiny_calls(20, 10))
    path = tmp_path / f"x.{suffix}"
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(InputError, match=message):
        panel_shape(Genotypes(path=prefix))


def test_a_changed_call_changes_the_fingerprint_and_a_move_does_not(tmp_path):
    calls = tiny_calls(20, 10)
    before = panel_fingerprint(Genotypes(path=write_calls(tmp_path / "x", calls)))
    assert panel_fingerprint(Genotypes(path=write_calls(tmp_path / "y", calls))) == before
    calls[0, 0] = (calls[0, 0] + 1) % 3
    assert panel_fingerprint(Genotypes(path=write_calls(tmp_path / "x", calls))) != before


def test_a_cut_short_panel_in_the_cache_is_built_again(tmp_path):
    genotypes = Genotypes(path=write_calls(tmp_path / "x", tiny_calls(20, 10)))
    bed = open_panel(genotypes).files[0]
    whole = bed.read_bytes()
    bed.write_bytes(whole[:-2])
    assert open_panel(genotypes).files[0].read_bytes() == whole


@pytest.fixture
def chromosomes(tmp_path):
    calls, names = tiny_calls(40, 30), np.array([f"rs{n}" for n in range(30)])
    for part, number in zip(np.split(np.arange(30), 3), ("1", "2", "10"), strict=True):
        write_calls(tmp_path / f"chr{number}", calls[part], chromosome=number, snp=names[part])
    number = np.repeat(["1", "2", "10"], 10)
    position = np.tile(np.arange(1, 11) * 20_000, 3)
    return write_calls(tmp_path / "all", calls, chromosome=number, snp=names, position=position)


def test_a_fileset_to_a_chromosome_is_the_same_panel(tmp_path, chromosomes):
    whole = table(path=chromosomes)
    pd.testing.assert_frame_equal(table(path=tmp_path / "chr{chr}"), whole)
    listed = [tmp_path / f"chr{number}.bed" for number in (1, 2, 10)]
    pd.testing.assert_frame_equal(table(path=listed), whole)


def test_filesets_with_other_people_name_the_mend(tmp_path, chromosomes):
    write_calls(tmp_path / "chr2", tiny_calls(30, 10), chromosome="2")
    with pytest.raises(InputError, match=r"chr2\.fam lacks p31.*genotypes\.keep"):
        open_panel(Genotypes(path=tmp_path / "chr{chr}"))


@pytest.mark.parametrize("line", ["{0} {0}\n", "{0}\r\n", '"{0}";"{0}"\n\n', "{0}\t{0}\t0\t0\n"])
def test_people_and_regions_to_keep(tmp_path, chromosomes, line):
    people = [f"p{number}" for number in range(11, 31)]
    (tmp_path / "keep").write_text("\ufeffFID IID\n" + "".join(map(line.format, people)))
    part = table(path=chromosomes, keep=tmp_path / "keep", region="chr2:40,000-100000", maf=0)
    expected = table(path=chromosomes).loc[["rs11", "rs12", "rs13", "rs14"], people]
    pd.testing.assert_frame_equal(part, expected)


def test_an_empty_region_lists_the_chromosomes(chromosomes):
    with pytest.raises(InputError, match="chromosomes are 1, 2, 10"):
        panel_shape(Genotypes(path=chromosomes, region=22))


def test_pgen_gives_the_panel_of_its_bed(tmp_path):
    pytest.importorskip("pgenlib")
    prefix = write_calls(tmp_path / "x", tiny_calls(41, 30, missing=0.05))
    plink("plink2", "--bfile", prefix, "--make-pgen", "vzs", "--out", tmp_path / "two")
    pd.testing.assert_frame_equal(table(path=tmp_path / "two"), table(path=prefix))
    pgen = tmp_path / "two.pgen"
    pgen.write_bytes(pgen.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"two\.pgen is cut short"):
        panel_shape(Genotypes(path=pgen))


def test_a_real_pgen_loses_only_its_multiallelic_variants(tmp_path, real_data):
    pytest.importorskip("pgenlib")
    prefix = real_data / "genotypes" / "all_chr21_start"
    plink(
        "plink2",
        "--pfile",
        prefix,
        "vzs",
        "--max-alleles",
        2,
        "--make-bed",
        "--out",
        tmp_path / "x",
    )
    pd.testing.assert_frame_equal(table(path=prefix, maf=0), table(path=tmp_path / "x", maf=0))


def test_the_command_offered_for_a_vcf_works(tmp_path, real_data, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vcf = shutil.copy(real_data / "genotypes" / "eur_lct.vcf.gz", tmp_path / "my data.vcf.gz")
    with pytest.raises(InputError) as refusal:
        panel_shape(Genotypes(path=vcf))
    plink(*shlex.split(str(refusal.value).splitlines()[-1]))
    assert panel_shape(Genotypes(path="my data")).n_snps == 607


def test_a_person_without_a_population_is_named(tmp_path, chromosomes):
    (tmp_path / "labels").write_text("IID,Population\np1,north\n")
    with pytest.raises(InputError, match="labels has no row for p2"):
        panel_shape(Genotypes(path=chromosomes, populations=tmp_path / "labels"))


@pytest.mark.parametrize(("first", "second"), [("chr1", "1"), ("X", "23"), ("01", "Chr1")])
def test_two_spellings_are_one_chromosome(tmp_path, first, second):
    calls = tiny_calls(40, 6)
    odd = write_calls(tmp_path / "a", calls[:3], chromosome=first, position=[1, 3, 5])
    even = write_calls(tmp_path / "b", calls[3:], chromosome=second, position=[2, 4, 6])
    panel = open_panel(Genotypes(path=[odd, even], region=second, maf=0))
    assert list(panel.coordinate) == [1, 2, 3, 4, 5, 6]
    assert set(panel.chromosome) == {first}


def test_genetic_distances_may_be_missing(tmp_path):
    prefix, bim = write_calls(tmp_path / "x", tiny_calls(40, 6), cm=1.5), tmp_path / "x.bim"
    before = table(path=prefix)
    assert "1.5" in bim.read_text()
    bim.write_text(bim.read_text().replace("1.5", "NA"))
    pd.testing.assert_frame_equal(table(path=prefix), before)


def test_a_misspelt_panel_lists_the_built_in_ones():
    with pytest.raises(InputError, match=r"Biobank\.bed does not exist.*panel: biobank, small"):
        panel_shape(Genotypes.model_validate("Biobank"))


def test_the_people_are_known_before_the_panel_is_built(chromosomes):
    genotypes = Genotypes(path=chromosomes, people=25)
    assert list(panel_people(genotypes)["iid"]) == list(open_panel(genotypes).people["iid"])


def test_copies_keep_their_ld_and_populations_and_are_unlinked(tmp_path):
    calls = tiny_calls(2000, 6, missing=0)
    calls[0] = 2 * (np.arange(2000) % 2)
    prefix = write_calls(tmp_path / "one", calls)
    labels = pd.DataFrame({"IID": [f"p{n + 1}" for n in range(2000)], "population": calls[0]})
    labels.to_csv(tmp_path / "labels.csv", index=False)
    given = {"path": prefix, "maf": 0, "populations": tmp_path / "labels.csv"}
    original, panel = open_panel(Genotypes(**given)), open_panel(Genotypes(**given, copies=3))
    assert panel_shape(Genotypes(**given, copies=3)).n_snps == len(set(panel.snp)) == 18
    assert len(set(panel.chromosome)) == 3 * len(set(original.chromosome))
    r = np.corrcoef(panel.calls(slice(None)))
    np.testing.assert_allclose(r[12:, 12:], np.corrcoef(original.calls(slice(None))))
    assert r[0, 6] == r[0, 12] == pytest.approx(1)
    assert np.abs(r[1:6, 7:12]).max() < 0.1
    assert np.abs(r[7:12, 13:]).max() < 0.1
