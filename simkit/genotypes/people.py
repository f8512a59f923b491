"""Users' tables about a panel's people."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.support.arrays import Floats
from simkit.support.errors import InputError
from simkit.support.tables import Table, key, open_table


def kept_people(people: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The people whom a line names, by FID and IID or by IID alone. Other lines are ignored."""
    lines = path.read_text("utf-8-sig", errors="replace").replace('"', "").splitlines()
    rows = {tuple(re.split(r"[\s,;]+", line.strip(" \t,;"))[:2]) for line in lines}
    named = [(fid, iid) in rows or (iid,) in rows for fid, iid in people.itertuples(index=False)]
    if sum(named) < 10:
        fid, iid = people.iloc[0]
        raise InputError(
            f"genotypes.keep: {path} names {sum(named)} of the {len(people):,} people, and 10 are "
            f"needed. Give each a line with FID and IID, such as '{fid} {iid}', or IID alone"
        )
    return people[named]


def population_labels(people: pd.DataFrame, path: Path) -> pd.Series:
    table = open_table(path, marks=["iid", "population"])
    return _of_each(people, table, text=["population"])["population"]


def covariate_values(people: pd.DataFrame, path: Path) -> Floats:
    """Covariates × people, from all columns but FID and IID."""
    table = open_table(path, marks=["iid"])
    names = [name for name in table.columns if key(name) not in ("fid", "iid", "")]
    if not names:
        raise InputError(f"{path}: add a column for each covariate, beside IID")
    return np.array(_of_each(people, table, numbers=names)[names].T)


def _of_each(
    people: pd.DataFrame,
    table: Table,
    numbers: list[str] | None = None,
    text: list[str] | None = None,
) -> pd.DataFrame:
    """The table's row for each person, which must be there and complete."""
    rows = table.read(numbers=numbers or [], text=["iid", *(text or [])])
    rows = rows[rows["iid"].isin(people["iid"])].drop_duplicates()
    table.require(rows["iid"], ~rows["iid"].duplicated(), "must name each person once")
    for name in rows:
        table.require(rows[name], rows[name].notna(), "must have a value for each person")
    absent = people["iid"][~people["iid"].isin(rows["iid"])]
    if len(absent):
        raise InputError(
            f"{table.source} has no row for {absent.iloc[0]} ({len(absent):,} people in all). "
            "Add them, or leave them out with genotypes.keep"
        )
    return rows.set_index("iid").loc[people["iid"]].set_axis(people.index)
