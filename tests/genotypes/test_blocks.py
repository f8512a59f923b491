import numpy as np
import pytest

from simkit import InputError
from simkit.genotypes.blocks import Blocks
from simkit.genotypes.fileset import MISSING
from simkit.genotypes.regions import read_bed_table
from simkit.genotypes.spectrum import LDBlock
from simkit.scenario.genotypes import Genotypes
from tests.methods.locus.cases import linked_calls, write_panel


def blocks_of(folder, position, *, bed=None, calls=None):
    calls = linked_calls(len(position), 200) if calls is None else calls
    if bed is not None:
        (folder / "blocks.bed").write_text(bed)
    path = write_panel(folder / "panel", calls, "1", position)
    return Blocks(Genotypes(path=path, blocks=bed and folder / "blocks.bed"))


def test_the_built_in_panel_is_like_the_papers():
    blocks = Blocks(Genotypes(name="blocks"))
    assert blocks.n_people == 502
    assert len(blocks.spans) == 12
    assert all(5000 <= len(span) <= 10_000 for span in blocks.spans)
    assert all(blocks.partner(number) not in (number, None) for number in range(12))
    frequency = blocks.block(0).calls.mean(axis=1) / 2
    assert 0.05 <= frequency.min() <= frequency.max() <= 0.5
    assert blocks.ld(0, range(502)).rank == 501


def test_a_bed_table_counts_from_zero_and_small_blocks_are_left_out(tmp_path):
    bed = "chr1\t30\t70\nchr1\t0\t30\nchr1\t70\t75\nchr2\t0\t100\n"
    blocks = blocks_of(tmp_path, np.arange(1, 101), bed=bed)
    limits = [
        blocks.block(number).position[[0, -1]].tolist() for number in range(len(blocks.spans))
    ]
    assert limits == [[1, 30], [31, 70]]


def test_without_a_table_blocks_end_at_gaps_and_within_five_megabases(tmp_path):
    position = np.r_[np.arange(1, 91) * 100_000, 20_000_000 + np.arange(25)]
    blocks = blocks_of(tmp_path, position)
    assert blocks.spans == [range(45), range(45, 90), range(90, 115)]
    assert blocks.partner(0) == blocks.partner(1) == 2


def test_blocks_that_overlap_are_not_partners(tmp_path):
    blocks = blocks_of(tmp_path, np.arange(1, 101), bed="1 0 60\n1 40 100\n")
    assert [blocks.partner(0), blocks.partner(1)] == [None, None]


def test_blocks_count_the_minor_allele_and_keep_missing_calls(tmp_path):
    calls = linked_calls(30, 200)
    calls[3] = 2 - calls[3]
    calls[3, :5] = MISSING
    blocks = blocks_of(tmp_path, np.arange(1, 31), calls=calls)
    row = blocks.block(0).calls[3]
    assert [np.sum(row == call) for call in (2, MISSING)] == [np.sum(calls[3] == 0), 5]
    assert "".join(blocks.variants(0)["allele_1"][:5]) == "AAAGA"


def test_a_block_is_decomposed_once(tmp_path, monkeypatch):
    blocks = blocks_of(tmp_path, np.arange(1, 31))
    first = blocks.ld(0, range(200))
    monkeypatch.setattr(LDBlock, "decompose", None)
    assert np.array_equal(Blocks(blocks.genotypes).ld(0, range(200)).basis, first.basis)


@pytest.mark.parametrize(
    "text",
    [
        "chr1\t100\t2000000\nchrX\t5\t9\n",
        "chr \t start \t stop\nchr1 \t 100 \t 2000000\nchrX \t 5 \t 9\n",
        'track name="LD blocks"\n# hg19\n1 100 2e+06 first\n23  5  9 second\n',
        '\ufeffBlocks\r\n\r\n"CHR","START","END"\r\n"Chr1",100,2000000\r\n\r\n"x",5,9\r\n',
        "chrom;chromStart;chromEnd\n1;100;2000000\nX;5;9",
    ],
)
def test_bed_tables_as_they_are_saved(tmp_path, text):
    (tmp_path / "blocks.bed").write_bytes(text.encode())
    table = read_bed_table(tmp_path / "blocks.bed")[["chromosome", "start", "stop"]]
    assert table.to_numpy().tolist() == [["1", 100, 2e6], ["23", 5, 9]]


@pytest.mark.parametrize(
    ("bed", "message"),
    [
        ("nothing of the kind", "is not a BED table"),
        ("1\t0\t50\n1\t90\t60\n", "line 2, column 'stop': must be above"),
        ("chr start stop\nchr1 NA 50\nchr1 50 90\n", "line 2, column 'start'"),
        ("1\t0\t1,892,607\n", "without commas"),
        ("7\t0\t50\n", "no block holds 20 or more.*genome build"),
    ],
)
def test_bad_bed_tables(tmp_path, bed, message):
    with pytest.raises(InputError, match=message):
        blocks_of(tmp_path, np.arange(1, 101), bed=bed).block(0)


def test_chromosome_22_in_the_blocks_of_berisa_and_pickrell(real_data):
    path = real_data / "genotypes" / "eur_chr22_hm3"
    bed = real_data / "ldscores" / "berisa_pickrell_eur_hg19.bed"
    blocks = Blocks(Genotypes(path=path, blocks=bed))
    assert len(blocks.spans) == bed.read_text().count("chr22")
    assert sum(map(len, blocks.spans)) == blocks.panel.n_snps
