"""Users' tables about a panel's people."""

import re
from pathlib import Path
from string import ascii_letters, digits

import numpy as np
import pandas as pd

from simkit.support.arrays import Flags, Floats
from simkit.support.errors import InputError
from simkit.support.tables import Table, key, open_table

PLINK_MISSING = -9
EACH_PERSON = "must have a value for each person"
MIN_KEPT = 10

Ids = tuple[str, ...]


def kept_people(people: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The people whom a line names, by FID and IID or by IID alone.

    As in PLINK, the list may also name people who were not genotyped.
    """
    listed, ids = _listed(path), list(people.itertuples(index=False, name=None))
    named = np.array([each in listed or each[1:] in listed for each in ids])
    known = {*ids, *(each[1:] for each in ids)}
    strangers = {line: each for each, line in listed.items() if each not in known}
    _refuse_garbled(strangers, people, named, path)
    if named.sum() < MIN_KEPT:
        raise InputError(
            f"genotypes.keep: {path} names {named.sum()} of the {len(people):,} people, and "
            f"{MIN_KEPT} are needed. Give each a line with FID and IID, such as "
            f"'{' '.join(ids[0])}', or IID alone"
        )
    return people[named]


def _listed(path: Path) -> dict[Ids, int]:
    """The (FID, IID) or (IID,) of each line below any header, with the line's number."""
    lines = path.read_text("utf-8-sig", errors="replace").replace('"', "").splitlines()
    rows = [tuple(re.findall(r"[^\s,;]+", line)[:2]) for line in lines]
    top = next((at for at, row in enumerate(rows) if "iid" in map(key, row)), -1)
    header = list(map(key, rows[top])) if top >= 0 else []
    if header[:1] == ["iid"]:
        rows = [row[::-1] if "fid" in header else row[:1] for row in rows]
    return {row: at + 1 for at, row in enumerate(rows) if row and at > top}


def _refuse_garbled(
    strangers: dict[int, Ids], people: pd.DataFrame, named: Flags, path: Path
) -> None:
    """A line that names nobody may be a misspelling, which would quietly lose a person."""

    def loosely(iid: str) -> str:
        return iid.casefold().lstrip("0")

    left_out = people[~named & ~people["iid"].duplicated(keep=False)]
    alike = {loosely(iid): f"{fid} {iid}" for fid, iid in left_out.itertuples(index=False)}
    usual = {*ascii_letters, *digits, *"_-", *"".join(people["iid"])}
    for line, ids in strangers.items():
        if meant := alike.get(loosely(ids[-1])):
            doubt = f"is nearly {meant!r}"
        elif (odd := set(ids[-1]) - usual) and not ids[0].startswith("#"):
            doubt = f"holds {min(odd)!r}, as none of their IIDs does"
        else:
            continue
        raise InputError(
            f"genotypes.keep: {path}, line {line}: {' '.join(ids)!r:.80} is not among the "
            f"genotyped people, and {doubt}. Correct the line, or remove it"
        )


def population_labels(people: pd.DataFrame, path: Path) -> pd.Series:
    """Each person's population, which is the same whatever its letter case and spacing."""
    table = open_table(path, marks=["iid", "population"])
    ids = people[id_columns(people, table)]
    rows = own_rows(ids, table, table.read(text=[*ids, "population"]))
    table.require(rows["population"], rows["population"].notna(), EACH_PERSON)
    labels = _in_order(ids, table, rows)["population"]
    return labels.map({label: " ".join(label.upper().split()) for label in labels.unique()})


def covariate_values(people: pd.DataFrame, path: Path) -> Floats:
    """Covariates × people, from all columns but FID and IID."""
    table = open_table(path, marks=["iid"])
    names = [name for name in table.columns if key(name) not in ("fid", "iid", "")]
    if not names:
        raise InputError(f"{path}: add a column for each covariate, beside IID")
    ids = people[id_columns(people, table)]
    rows = own_rows(ids, table, table.read(numbers=names, text=[*ids]))
    for name, column in rows[names].items():
        table.require(column, np.isfinite(column), EACH_PERSON)
        # Among other values as low, -9 is a value too.
        if set(column[column <= PLINK_MISSING + 1]) == {PLINK_MISSING}:
            raise InputError(
                f"{path} holds -9 in column {name!r}, which is PLINK's code for a missing value. "
                "Give those people a value, or leave them out with genotypes.keep"
            )
    return np.array(_in_order(ids, table, rows)[names].T)


def id_columns(people: pd.DataFrame, table: Table) -> list[str]:
    """What names a person: the IID, unless families share IIDs among the people or in the table."""
    both = ["fid", "iid"]
    listed = table.read(text=both).dropna().drop_duplicates() if "fid" in table else people
    return both if any(each["iid"].duplicated().any() for each in (people, listed)) else ["iid"]


def own_rows(ids: pd.DataFrame, table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows about the people with these `id_columns`. Two that disagree are refused."""
    rows = rows.dropna(subset="iid").drop_duplicates()
    table.require(rows["iid"], ~rows.duplicated([*ids]), "must name each person once")
    return rows[_are_among(rows[[*ids]], ids)]


def _in_order(ids: pd.DataFrame, table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """The row of each person, who must have one."""
    absent = ids[~_are_among(ids, rows[[*ids]])]
    if len(absent):
        raise InputError(
            f"{table.source} has no row for {' '.join(absent.iloc[0])} ({len(absent):,} people in "
            "all). Add them, or leave them out with genotypes.keep"
        )
    return ids.merge(rows, how="left").set_axis(ids.index)


def _are_among(ids: pd.DataFrame, others: pd.DataFrame) -> Flags:
    found = ids.merge(others.drop_duplicates(), how="left", indicator=True)
    return (found["_merge"] == "both").to_numpy()
