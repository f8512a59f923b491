"""A user's table of traits and covariates, with PLINK's conventions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.genotypes.people import PLINK_MISSING, id_columns, own_rows
from simkit.support.arrays import Floats
from simkit.support.errors import InputError, unknown
from simkit.support.tables import Table, key, open_table

MIN_PEOPLE = 20
"""Beyond the number of covariates."""
MAX_CATEGORIES = 200


def read_phenotypes(
    path: Path,
    people: pd.DataFrame,
    traits: Sequence[str],
    covariates: Sequence[str],
    missing: Mapping[str, Sequence[float]],
) -> tuple[Floats, Floats]:
    """Traits × people and covariates × people, with NaN for what is not known.

    A covariate of categories gives a row of 0 and 1 for each but the first.
    """
    table = open_table(path, ["IID", "FID"])
    codes = {key(name): numbers for name, numbers in missing.items()}
    for name in missing:
        if name not in table:
            raise InputError(f"missing: in {path}, {unknown('column', name, table.columns)}")
    ids = id_columns(people, table)
    words = next(table.chunks(text=[*ids, *traits, *covariates]))
    named = [name for name in (*traits, *covariates) if _is_words(words[name])]
    if worded := [name for name in traits if name in named]:
        raise InputError(
            f"{path}, column {worded[0]!r}: holds words, and a trait must be numbers. Code it as "
            "numbers, list it under `covariates`, or list the others under `traits`"
        )
    numbers = [name for name in (*traits, *covariates) if name not in named]
    rows = table.read(numbers=numbers, text=[*ids, *named])
    for name in numbers:
        table.require(rows[name], ~np.isinf(rows[name]), "must be finite, or NA")
        rows[name] = _decoded(table, rows[name], codes.get(key(name)))
    rows = _of_each(people, table, rows, ids)

    if empty := [name for name in covariates if rows[name].isna().all()]:
        raise InputError(f"{path}, column {empty[0]!r}: is empty. Take it out of `covariates`")
    terms = [_indicators(table, rows[c]) if c in named else [rows[c]] for c in covariates]
    adjusted = np.array([term for each in terms for term in each], float).reshape(-1, len(people))
    values = rows[list(traits)].to_numpy(float, copy=True).T
    values[:, np.isnan(adjusted).any(axis=0)] = np.nan
    for name, trait in zip(traits, values, strict=True):
        known = trait[np.isfinite(trait)]
        if len(known) < MIN_PEOPLE + len(adjusted) or np.ptp(known) == 0:
            raise InputError(
                f"{path}, column {name!r}: has {len(np.unique(known))} distinct values among the "
                f"{len(known):,} genotyped people who have it and every covariate. A GWAS needs 2, "
                f"among {MIN_PEOPLE + len(adjusted)} people. List the traits to use under `traits`"
            )
    return values, adjusted


def _is_words(column: pd.Series) -> bool:
    return column.notna().any() and not column.dropna().str.match(r"[-+.,−]*\d").any()


def _decoded(table: Table, column: pd.Series, codes: Sequence[float] | None) -> pd.Series:
    """The column without its codes for no value. Where those may be values, the user must say."""
    if codes is not None:
        return column.mask(column.isin(codes))
    name, values = column.name, column[column != PLINK_MISSING].dropna()
    if (column == PLINK_MISSING).any() and (values <= PLINK_MISSING + 1).any():
        raise InputError(
            f"{table.source}, column {name!r}: -9 is PLINK's code for a missing value, but other "
            f"values here are as low. Set `missing: {{{name}: [-9]}}` if it is that code, or "
            f"`missing: {{{name}: []}}` if it is a value"
        )
    if set(values.unique()) == {0, 1, 2}:
        raise InputError(
            f"{table.source}, column {name!r}: holds 0, 1 and 2, which PLINK reads as missing, "
            f"control and case. Set `missing: {{{name}: [0, -9]}}` if they are that, or "
            f"`missing: {{{name}: [-9]}}` if 0 is a value"
        )
    return column.mask(column == PLINK_MISSING)


def _of_each(
    people: pd.DataFrame, table: Table, rows: pd.DataFrame, ids: list[str]
) -> pd.DataFrame:
    """Each person's row, which is empty for one whom the table lacks."""
    table.require(rows["iid"], rows["iid"].notna(), "must name a person")
    rows = own_rows(people[ids], table, rows)
    if rows.empty:
        raise InputError(
            f"{table.source}: no IID is among the genotyped people, such as "
            f"{people['iid'].iloc[0]!r}. Use the IDs of the .fam"
        )
    return people[ids].merge(rows, how="left")


def _indicators(table: Table, column: pd.Series) -> Floats:
    # PLINK 2 writes NONE for no category; "None" may well be one.
    spelled = column.mask(column == "NONE").str.normalize("NFKC").str.casefold().str.rstrip(".")
    category, names = pd.factorize(spelled, sort=True)
    if not 2 <= len(names) <= MAX_CATEGORIES:
        raise InputError(
            f"{table.source}, column {column.name!r}: has {len(names):,} categories, and a "
            f"covariate needs 2 to {MAX_CATEGORIES}. Take it out of `covariates`"
        )
    return np.where(category < 0, np.nan, category == np.arange(1, len(names))[:, None])
