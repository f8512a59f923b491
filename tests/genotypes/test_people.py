import pandas as pd
import pytest

from simkit import InputError
from simkit.genotypes.fileset import numbered_people
from simkit.genotypes.people import covariate_values, kept_people, population_labels

FAMILIES = pd.DataFrame({"fid": ["b", "a", "a"], "iid": ["1", "2", "1"]}, dtype=object)


def written(folder, text):
    (folder / "table").write_text(text)
    return folder / "table"


def test_families_that_share_iids_are_told_apart(tmp_path):
    path = written(tmp_path, "FID IID population\na 1 10\na 2 20\nc 1 NA\nb 1 30\n")
    assert covariate_values(FAMILIES, path).tolist() == [[30, 20, 10]]
    assert population_labels(FAMILIES, path).tolist() == ["30", "20", "10"]
    assert covariate_values(FAMILIES[:2], path).tolist() == [[30, 20]]


def test_a_population_is_one_however_it_is_typed(tmp_path):
    path = written(tmp_path, "IID,population\np1,Far north\np2,far\xa0North\np3,South\n")
    assert list(pd.factorize(population_labels(numbered_people(3), path))[0]) == [0, 0, 1]


@pytest.mark.parametrize(("header", "line"), [("IID FID", "p{} f"), ("#IID age", "p{} 50")])
def test_a_list_to_keep_may_start_with_the_iid(tmp_path, header, line):
    path = written(tmp_path, "\n".join([header, *map(line.format, range(3, 15))]))
    assert list(kept_people(numbered_people(20).assign(fid="f"), path).index) == list(range(2, 14))


def to_keep(folder, last):
    people = pd.DataFrame({"fid": "f", "iid": [f"0{n}a" for n in range(20)]}, dtype=object)
    lines = ["Unrelated (2024)", "FID IID", *(f"f 0{n}a" for n in range(12)), last]
    return kept_people(people, written(folder, "\n".join(lines)))


@pytest.mark.parametrize("last", ["f 099a", "g NA-12_878", "# n=12", "f 011A"])
def test_a_list_to_keep_may_name_people_who_were_not_genotyped(tmp_path, last):
    assert list(to_keep(tmp_path, last).index) == list(range(12))


@pytest.mark.parametrize(
    ("last", "doubt"),
    [
        *((last, "is nearly 'f 012a'") for last in ("f 12a", "f 012A", "g 012a", "12a")),
        ("f 1.2E+07", r"holds '\+'"),
        ("f 012\ufffd", "holds '\ufffd'"),
    ],
)
def test_a_garbled_id_to_keep_is_refused(tmp_path, last, doubt):
    with pytest.raises(InputError, match=f"line 15: .*{doubt}"):
        to_keep(tmp_path, last)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("b 1 NA", "line 4, column 'age': must have a value"),
        ("b 1 inf", "line 4, column 'age': must have a value"),
        ("b 1 -9", "holds -9 in column 'age'"),
        ("a 1 41", "line 4, column 'iid': must name each person once"),
        ("a 1 40", "has no row for b 1"),
    ],
)
def test_each_person_needs_one_value(tmp_path, last, message):
    with pytest.raises(InputError, match=message):
        covariate_values(FAMILIES, written(tmp_path, f"FID IID age\na 1 40\na 2 50\n{last}\n"))


def test_minus_nine_is_a_value_among_others_as_low(tmp_path):
    path = written(tmp_path, "FID IID celsius\na 1 -12\na 2 -9\nb 1 3\n")
    assert covariate_values(FAMILIES, path).tolist() == [[3, -9, -12]]
