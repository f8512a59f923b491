import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simkit.support import tables
from simkit.support.errors import InputError
from simkit.support.tables import open_table

CLEAN = "SNP\tbeta\tn\nrs1\t0.25\t1000\nrs2\t-1.5e-3\tNA\n"
SPELLINGS = {
    "commas": CLEAN.replace("\t", ","),
    "semicolons": CLEAN.replace("\t", ";"),
    "decimal commas": CLEAN.replace("\t", ";").replace(".", ","),
    "runs of blanks": "  " + CLEAN.replace("\t", "   ").replace("\n", " \n "),
    "padding": CLEAN.replace("\t", " \t "),
    "upper case": CLEAN.replace("beta", "BETA"),
    "hash": "#" + CLEAN,
    "title": "SNP effects, by beta\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n\t\t\n  \n"),
    "comment": CLEAN + "# end\n",
    "rows made comments": CLEAN.replace("rs1", "#rs0\t9\t9\nrs1") + "# rs3\t9\t9",
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.strip(),
    "separator ends rows": "SNP,beta,n\nrs1,0.25,1000,\nrs2,-1.5e-3,,\n",
    "R's row names": '"SNP" "beta" "n"\n"1" "rs1" 0.25 1000\n"2" "rs2" -1.5e-3 NA\n',
    "R's bare row names": "SNP\tbeta\tn\n3\trs1\t0.25\t1000\n8\trs2\t-1.5e-3\tNA\n",
    "minus sign": CLEAN.replace("-1", "−1"),
}


def read(folder, content):
    path = folder / "table.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return open_table(path, ["snp", "beta"]).read(numbers=["beta", "n"], text=["snp"])


@pytest.mark.parametrize(
    "content",
    [
        *SPELLINGS.values(),
        b"".join(gzip.compress(line) for line in CLEAN.encode().splitlines(keepends=True)),
    ],
    ids=[*SPELLINGS, "gzip"],
)
def test_every_spelling_gives_the_clean_table(tmp_path, content):
    rows = read(tmp_path, content)
    assert rows["snp"].tolist() == ["rs1", "rs2"]
    np.testing.assert_array_equal(rows[["beta", "n"]], [[0.25, 1000], [-1.5e-3, np.nan]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + CLEAN + "\n \nrs3\toops\t1\n", r"line 8, column 'beta'.*number.*'oops'"),
        (CLEAN.replace("1000", "1,000"), r"line 2, column 'n'.*thousands"),
        ("snp;beta;n\nrs1;0,25;1.000\n", r"line 2, column 'n'.*decimal commas"),
        ("snp,beta,n\nrs1,0,25,1000\n", r"line 2: has 4 fields.*decimal comma"),
        (CLEAN + "rs3\t0.1", r"line 4: has 2 fields"),
        (CLEAN.replace("\tn", "\tsize"), r"add a column 'n'"),
        (CLEAN.replace("\tn", "\tBeta"), r"2 columns are named 'beta'"),
        ("a,b\n1,2\n", r"needs a header.*snp, beta"),
        ("", r"it is empty"),
        (CLEAN.encode("utf-16"), r"UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], r"cut short"),
        (gzip.compress(b"", mtime=0)[:10] + b"\xff" * 30, r"damaged"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"table\.txt.*{message}"):
        read(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv.*No such file"):
        open_table(tmp_path / "absent.tsv", ["snp"])


def test_a_header_alone_gives_no_rows(tmp_path):
    assert read(tmp_path, "snp,beta,n\n").shape == (0, 3)


def test_lines_are_counted_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK", 40)
    rows = read(tmp_path, "snp beta n\n" + "".join(f"rs {i} 1\n\n" for i in range(2, 100, 2)))
    assert rows.index.tolist() == rows["beta"].tolist() == list(range(2, 100, 2))


def test_numbers_past_a_doubles_range_are_rounded(tmp_path):
    assert read(tmp_path, "snp beta n\na 1e-400 1e400\n").iloc[0].tolist() == [0, np.inf, "a"]


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_floats_are_read_exactly(tmp_path_factory, values):
    content = "snp,beta,n\n" + "".join(f"rs,{value!r},1\n" for value in values)
    assert read(tmp_path_factory.mktemp("floats"), content)["beta"].tolist() == values


def test_a_dataframe_is_checked_as_a_file_is():
    table = open_table(pd.DataFrame({"Beta": [0.1, "oops"], "N": [1, 2]}), ["beta"])
    assert table.read(numbers=["n"])["n"].tolist() == [1, 2]
    with pytest.raises(InputError, match="row 2, column 'beta'"):
        table.read(numbers=["beta"])


def test_a_spreadsheet_s_error_is_no_comment(tmp_path):
    with pytest.raises(InputError, match=r"line 4, column 'beta': must be a number.*#DIV/0!"):
        read(tmp_path, "beta,n,snp\n#N/A,1,rs1\n#1,1,rs2\n#DIV/0!,1,rs3\n")
