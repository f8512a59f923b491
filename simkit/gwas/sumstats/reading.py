"""A GWAS file of any format, as the same columns."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import ndtri_exp

from simkit.designs.gwas import NumberField, Source
from simkit.gwas.sumstats.formats import Layout, find_layout, header_marks
from simkit.gwas.sumstats.variants import chromosome_numbers
from simkit.support.arrays import Flags, Floats
from simkit.support.errors import InputError
from simkit.support.tables import TextTable, open_table

NUMBERS = get_args(NumberField)
LOWEST_P = 1e-200
"""Publishers floor p-values at this or below, so there beta / SE is the better guide."""
PLACE = r"^(?i:chr)?(?P<chromosome>\d+|[XYxy])[:_-](?P<position>\d{1,10})(?:$|[:_-])"
VARIANT = r"^[^:]+:\d+:(?P<other_allele>[^:]+):(?P<effect_allele>[^:]+)$"


@dataclass(frozen=True, eq=False)
class Sumstats:
    """A GWAS file whose header is understood. `open_sumstats` makes one."""

    table: TextTable
    layout: Layout
    n: float | None

    @cached_property
    def n_in_preamble(self) -> float:
        """The cases and controls on a GWAS-VCF's ##SAMPLE line; NaN if there are none."""
        sample = rf"##SAMPLE=<ID={re.escape(self.layout.columns.get('sample', ''))}[,>]"
        line = next((line for line in self.table.preamble if re.match(sample, line)), "")
        counts = re.findall(r"Total(?:Cases|Controls)=(\d+(?:\.\d*)?)", line)
        return sum(map(float, counts)) or np.nan

    def chunks(self, sieve: Callable[[Any], Flags] | None = None) -> Iterator[pd.DataFrame]:
        """The rows whose names pass the `sieve`, a part at a time and indexed by line.

        The columns are ``snp``, ``chromosome`` (PLINK's number, or -1), ``position``,
        ``effect_allele``, ``other_allele``, ``z``, ``n``, ``frequency`` (of the effect allele),
        ``maf``, ``info``, ``additive`` and ``confident``. What the file lacks is NaN.
        """
        columns = self.layout.columns
        numbers = [name for each, name in columns.items() if each in NUMBERS]
        text = [name for each, name in columns.items() if each not in NUMBERS]
        text += ["FORMAT"] if self.layout.packed else []
        by_name = (columns["snp"], sieve) if sieve and "snp" in columns else None
        for rows in self.table.chunks(numbers=numbers, text=text, sieve=by_name):
            fields = {each: rows[name] for each, name in columns.items()}
            if self.layout.packed:
                fields |= self._unpacked(rows["FORMAT"], fields["sample"])
            self._check_scales(fields)
            yield self._standard(fields, rows.index)

    def _unpacked(self, keys: pd.Series, sample: pd.Series) -> dict[str, pd.Series]:
        """The values in a VCF's sample column, which may leave its last ones out."""
        kinds, orders = pd.factorize(keys.fillna(""))
        values = pc.split_pattern(pa.chunked_array(pa.array(sample.fillna(""))), ":")
        counts = np.asarray(pc.list_value_length(values))
        starts, flat, found = np.cumsum(counts) - counts, pc.list_flatten(values), {}
        for name in self.layout.packed.values():
            places = [[*order.split(":"), name].index(name) for order in orders]
            lengths = [order.count(":") + 1 for order in orders]
            place = np.array(places, int)[kinds]
            absent = place >= np.minimum(counts, np.array(lengths, int)[kinds])
            column = flat.take(pa.array(starts + place, mask=absent))
            found[name] = pc.if_else(pc.equal(column, "."), None, column)
        parsed = self.table.parse_numbers(found, keys.index)
        return {
            each: pd.Series(parsed[name].to_numpy(), keys.index, name=name)
            for each, name in self.layout.packed.items()
        }

    def _check_scales(self, fields: dict[str, pd.Series]) -> None:
        """Refuse a column that is on another scale than its name says."""
        if (p := fields.get("p")) is not None:
            rule = "must be at most 1; map a column of -log10 p to `minus_log10_p`"
            self.table.require(p, ~(p > 1), rule)
        if (share := fields.get("frequency")) is not None:
            self.table.require(share, ~(share > 1), "must be a frequency, at most 1")
        if (ratio := fields.get("odds_ratio")) is not None:
            rule = "must not be negative; map a column of log odds ratios to `beta`"
            self.table.require(ratio, ~(ratio < 0), rule)
        beta = fields.get("beta")
        if beta is not None and beta.count() > 100 and beta.min() > 0 and 0.9 < beta.median() < 1.1:
            raise InputError(
                f"{self.table.source}: column {beta.name!r} is centred on 1 and never negative, "
                f"as odds ratios are. Give the trait `columns: {{odds_ratio: {beta.name}}}`"
            )

    def _standard(self, fields: dict[str, pd.Series], lines: pd.Index) -> pd.DataFrame:
        absent = np.full(len(lines), np.nan)
        number = {each: np.asarray(fields.get(each, absent)) for each in NUMBERS}
        n = _first(number["n"], number["n_cases"] + number["n_controls"], self.n_in_preamble)
        with np.errstate(all="ignore"):
            frequency = _first(number["frequency"], number["allele_count"] / (2 * n))
            z = _z_scores(number)
        either = _first(frequency, number["maf"])
        test, doubt = fields.get("test"), fields.get("low_confidence")
        columns = {
            **_identities(fields, lines),
            "z": z,
            "n": self.n or n,
            "frequency": frequency,
            "maf": np.minimum(either, 1 - either),
            "info": number["info"],
            "additive": test is None or test.str.upper() == "ADD",
            "confident": doubt is None or doubt.str.lower() != "true",
        }
        return pd.DataFrame(columns, lines, copy=False)


def open_sumstats(source: Source) -> Sumstats:
    """Read a file's header alone, and refuse it if that leaves anything in doubt."""
    table = cast(TextTable, open_table(source.file, [*header_marks(), *source.columns.values()]))
    layout = find_layout(table, cast(dict[str, str], source.columns))
    if not (source.n or layout.has("n") or layout.has("n_cases", "n_controls")):
        raise InputError(
            f"{source.file}: has no sample size. Give the trait its total, as in `n: 250000`, "
            "or name the column, as in `columns: {n: COLUMN}`"
        )
    return Sumstats(table, layout, source.n)


def _identities(fields: dict[str, pd.Series], lines: pd.Index) -> dict[str, Any]:
    """Names, places and alleles, some of which may be spelled inside another field."""
    snp = fields.get("snp", fields.get("variant", pd.Series(None, lines, "string[pyarrow]")))
    if snp.str.contains(",", regex=False).any():
        snp = snp.str.replace(",.*", "", regex=True)
    if "variant" in fields:
        fields = _parts(fields["variant"], VARIANT) | fields
    if not ("chromosome" in fields and "position" in fields):
        fields = fields | _parts(fields.get("variant", snp), PLACE)
    effect, other = fields["effect_allele"], fields.get("other_allele")
    if other is None:
        other = fields["ref"].where(effect.str.upper() != fields["ref"].str.upper(), fields["alt"])
    return {
        "snp": snp,
        "chromosome": chromosome_numbers(fields["chromosome"]),
        "position": np.asarray(pc.cast(pa.array(fields["position"]), pa.float64())),
        "effect_allele": effect,
        "other_allele": other,
    }


def _parts(texts: pd.Series, pattern: str) -> dict[str, pd.Series]:
    parts = pc.extract_regex(pa.array(texts), pattern)
    return {
        part.name: pc.struct_field(parts, part.name).to_pandas().set_axis(texts.index)
        for part in parts.type
    }


def _z_scores(number: dict[str, Floats]) -> Floats:
    """The file's z; else that of its p-value, as effects are often rounded; else beta / SE."""
    beta, se, p = _first(number["beta"], np.log(number["odds_ratio"])), number["se"], number["p"]
    log_p = _first(-np.abs(number["minus_log10_p"]) * np.log(10), np.log(p))
    # A p-value of 0 gives no size: it may be rounded from 1e-5 or from 1e-500.
    from_p = np.where(np.isinf(log_p), np.nan, -np.sign(beta) * ndtri_exp(log_p - np.log(2)))
    floored = (log_p <= np.log(LOWEST_P) + 1e-9) & np.isfinite(se)
    z = _first(number["z"], np.where(floored, np.nan, from_p), beta / se)
    return np.where(np.isinf(beta) | np.isinf(se) | (se <= 0) | (p < 0), np.nan, z)


def _first(values: Floats, *others: Floats | float) -> Floats:
    """Row by row, the first value that is not missing."""
    for other in others:
        values = np.where(np.isnan(values), other, values)
    return values
