"""A table of harmonised effects, in TwoSampleMR's columns."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from simkit.gwas.sumstats.variants import chromosome_numbers
from simkit.support.errors import InputError
from simkit.support.selection import Selection
from simkit.support.tables import Table
from simkit.views import Background, GenomeWide, Instruments, View

EFFECTS = ("beta.exposure", "se.exposure", "beta.outcome", "se.outcome")
SIZES = {"samplesize.exposure": "n_exposure", "samplesize.outcome": "n_outcome"}
SHARES = ("pval.exposure", "pval.selection", "eaf.exposure")
PAIR = ("id.exposure", "id.outcome", "exposure", "outcome")
ALLELES = ("effect_allele.exposure", "effect_allele.outcome")
PLACES = (("CHR", "BP"), ("CHR", "pos"), ("chr.exposure", "pos.exposure"))
SUMMARY_ROW = r"(grand )?totals?:?|sum|mean|average|overall"
FLAGS = {"true": True, "t": True, "1": True, "1.0": True}
FLAGS |= {"false": False, "f": False, "0": False, "0.0": False}


def read_harmonised(
    table: Table, *, background: Background | None, p_threshold: float | None
) -> tuple[View, ...]:
    """The instruments and, if a column marks them among all SNPs, the genome-wide data."""
    rows = _kept_rows(table)
    arrays = _arrays(table, rows)
    marked = _flags(table, rows["instrument"]) if "instrument" in table else slice(None)
    given: dict[str, Any] = {"find_background": lambda: background} if background else {}
    candidates = Instruments(
        **{name: column[marked] for name, column in arrays.items()},
        adjusted_threshold=_threshold(table, rows[marked]),
        selected_independently="pval.selection" in rows,
        **given,
    )
    if "pval.selection" in rows:
        _complete(table, rows["pval.selection"][marked])

    @cache
    def narrowed(threshold: float) -> Instruments:
        instruments = candidates
        if threshold < 1:
            adjusted = candidates.adjusted_threshold
            instruments = replace(
                candidates.take(candidates.pvalue_exposure <= threshold),
                p_threshold=threshold,
                adjusted_threshold=adjusted and min(adjusted, threshold),
            )
        if "instrument" in table:
            return replace(instruments, find_background=lambda: genome_wide.background)
        return instruments

    selection = Selection(p_threshold=p_threshold or 1)
    if "instrument" not in table:
        return (narrowed(selection.p_threshold),)
    genome_wide = GenomeWide(
        **arrays,
        **{name: rows[name].to_numpy() for name in ("chromosome", "position") if name in rows},
        selection=selection,
        find_instruments=lambda selection: narrowed(selection.p_threshold),
        **given,
    )
    return narrowed(selection.p_threshold), genome_wide


def _kept_rows(table: Table) -> pd.DataFrame:
    """The rows to use, with the optional columns that hold anything."""
    place = next((pair for pair in PLACES if all(name in table for name in pair)), ())
    place = place if "instrument" in table else ()
    numbers = [*SIZES, *SHARES, "L2", "Threshold", *place[1:]]
    text = ["SNP", "mr_keep", "instrument", *PAIR, *ALLELES, *place[:1]]
    rows = table.read(
        numbers=[*EFFECTS, *(name for name in numbers if name in table)],
        text=[name for name in text if name in table],
    )
    if "mr_keep" in rows:
        rows = rows[_flags(table, rows["mr_keep"].fillna("false"))]
    needed = {*EFFECTS, "instrument", *place}
    rows = rows[[name for name in rows if name in needed or rows[name].notna().any()]]
    _check_one_pair(table, rows)
    if place:
        rows["chromosome"] = rows[place[0]].astype(object)
        rows["position"] = _complete(table, rows[place[1]]).astype(np.int64)
        rows = rows.iloc[np.lexsort((rows["position"], chromosome_numbers(rows[place[0]])))]
    return rows


def _check_one_pair(table: Table, rows: pd.DataFrame) -> None:
    for name in PAIR:
        if name in rows and len(traits := rows[name].dropna().unique()) > 1:
            raise InputError(
                f"{table.source}: holds several pairs of traits, as column {name!r} has "
                f"{traits[0]!r} and {traits[1]!r}. Fit one exposure and one outcome at a time"
            )
    if "SNP" in rows:
        single = ~rows["SNP"].duplicated() | rows["SNP"].isna()
        table.require(rows["SNP"], single, "must not repeat an earlier row's SNP")
        summary = rows["SNP"].str.fullmatch(SUMMARY_ROW, case=False, na=False)
        table.require(rows["SNP"], ~summary, "must name a SNP, so delete this row of totals")
    if all(name in rows for name in ALLELES):
        exposure, outcome = (rows[name].str.upper() for name in ALLELES)
        same = (exposure == outcome) | exposure.isna() | outcome.isna()
        table.require(outcome, same, f"must equal {ALLELES[0]!r}, so harmonise the table first")


def _arrays(table: Table, rows: pd.DataFrame) -> dict[str, Any]:
    """The columns of the views, by the views' names for them."""
    arrays = {name.replace(".", "_"): _complete(table, rows[name]) for name in EFFECTS}
    for name in ("se.exposure", "se.outcome", *SIZES):
        if name in rows:
            wrong = (rows[name] <= 0) | np.isinf(rows[name])
            table.require(rows[name], ~wrong, "must be above 0 and finite")
    for name in SHARES:
        if name in rows:
            table.require(rows[name], ~((rows[name] < 0) | (rows[name] > 1)), "must be from 0 to 1")
    for name, field in SIZES.items():
        if name in rows:
            arrays[field] = rows[name].fillna(rows[name].median()).to_numpy()
    if "pval.selection" in rows:
        arrays["pvalue_selection"] = rows["pval.selection"].fillna(1).to_numpy()
    elif "pval.exposure" in rows:
        of_z = 2 * ndtr(-np.abs(rows["beta.exposure"] / rows["se.exposure"]))
        arrays["pvalue_selection"] = rows["pval.exposure"].fillna(of_z).to_numpy()
    if "eaf.exposure" in rows and rows["eaf.exposure"].notna().all():
        arrays["frequency"] = rows["eaf.exposure"].to_numpy()
    if "L2" in rows:
        arrays["ld_score"] = _complete(table, rows["L2"])
    if "SNP" in rows:
        arrays["snp"] = rows["SNP"].to_numpy(object)
    return arrays


def _threshold(table: Table, instruments: pd.DataFrame) -> float | None:
    if "Threshold" not in instruments or instruments.empty:
        return None
    column = instruments["Threshold"]
    table.require(column, (column > 0) & (column <= 1), "must be above 0 and at most 1")
    table.require(column, column == column.iloc[0], "must be the same for every instrument")
    return float(column.iloc[0])


def _complete(table: Table, column: pd.Series) -> Any:
    table.require(column, np.isfinite(column), "must be a finite number; mend or remove the row")
    return column.to_numpy()


def _flags(table: Table, column: pd.Series) -> Any:
    flags = column.str.lower().map(FLAGS)
    table.require(column, flags.notna(), "must be 1 or 0, or TRUE or FALSE")
    return flags.to_numpy(bool)
