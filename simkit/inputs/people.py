"""A table of people: exposure, outcome and a column of dosages for each instrument."""

import numpy as np
import pandas as pd

from simkit.genotypes.people import PLINK_MISSING
from simkit.support.errors import InputError
from simkit.support.tables import Table, key
from simkit.views import Individuals

TRAITS = ("exposure", "outcome")
# Names of people, R's and pandas' row names, and what PLINK's --export A puts before dosages.
NOT_DOSAGES = {"fid", "iid", "id", "eid", "", "unnamed: 0", "pat", "mat", "sex", "phenotype"}


def read_people(table: Table) -> Individuals:
    """The people who have both traits. A missing call becomes the SNP's mean."""
    snps = [name for name in table.columns if key(name) not in {*TRAITS, *NOT_DOSAGES}]
    try:
        rows = table.read(numbers=[*TRAITS, *snps])
    except InputError:
        # A column without a single number is a label. Text among numbers is still refused.
        text = table.read(text=snps)
        snps = [name for name in snps if text[name].str.match(r"[-+.]?\d").any()]
        rows = table.read(numbers=[*TRAITS, *snps])
    if not snps:
        raise InputError(f"{table.source}: add a column of dosages for each instrument")
    for trait in TRAITS:
        require_measured(table, rows[trait])
    rows = rows.dropna(subset=TRAITS)
    if rows.empty:
        raise InputError(f"{table.source}: no row has both an exposure and an outcome")
    dosages = rows[snps].to_numpy(copy=True)
    missing, stray = np.isnan(dosages), (dosages < 0) | (dosages > 2)
    for place in np.flatnonzero(missing.any(axis=0) | stray.any(axis=0)):
        column, absent = rows[snps[place]], missing[:, place]
        rule = "must be a dosage from 0 to 2, or NA; remove any column that is not an instrument"
        table.require(column, ~stray[:, place], rule)
        if absent.all():
            raise InputError(f"{table.source}: column {column.name!r} is empty; remove it")
        dosages[absent, place] = column.mean()
    return Individuals(
        exposure=rows["exposure"].to_numpy(),
        outcome=rows["outcome"].to_numpy(),
        dosages=dosages,
        snp=np.array(snps, object),
    )


def require_measured(table: Table, trait: pd.Series) -> None:
    """Refuse an infinite value, or PLINK's code for none: a -9 far below all other values."""
    table.require(trait, ~np.isinf(trait), "must be finite, or NA")
    measured = trait != PLINK_MISSING
    if trait[measured].min() > -6:
        table.require(trait, measured, "must be NA if it is missing, and not PLINK's code")
