"""Quality control of one GWAS, and its alignment to the panel (Hu et al. 2022, SI 4.1)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simkit.designs.gwas import QualityControl
from simkit.gwas.ldsc import chi2_limit
from simkit.gwas.sumstats.matching import Catalogue, Search
from simkit.gwas.sumstats.reading import Sumstats
from simkit.gwas.sumstats.variants import base_numbers, orientation
from simkit.support.arrays import Flags, Floats, Integers
from simkit.support.errors import InputError
from simkit.support.tables import open_table

CHECKED = ["effect", "other", "z", "n", "frequency", "maf", "info", "additive", "confident"]


@dataclass(frozen=True, eq=False)
class Cleaned:
    """The SNPs that passed, in the panel's order and for its allele 1."""

    place: Integers
    z: Floats
    n: Floats
    frequency: Floats
    """NaN where the file has none."""
    log: pd.DataFrame
    """The ``rows`` read, dropped for each ``reason`` in turn, and kept; with a ``note``."""


def listed(path: Path, catalogue: Catalogue) -> Flags:
    """Which of the panel's SNPs are in a table with a column ``SNP``, as HapMap 3's list is."""
    names = open_table(path, ["SNP"]).read(text=["SNP"])["SNP"]
    search = Search(catalogue, str(path))
    search.add(pd.DataFrame({"snp": names, "chromosome": -1, "position": -1}), [])
    return np.bincount(search.found()["place"], minlength=len(catalogue)) > 0


def clean(
    sumstats: Sumstats, catalogue: Catalogue, limits: QualityControl, required: dict[str, Flags]
) -> Cleaned:
    """Drop what fails, counting each row under the first reason, and align the rest.

    `required` holds further flags over the panel's SNPs, by the reason to give where one is false.
    """
    source = sumstats.table.source
    search = Search(catalogue, source)
    for part in sumstats.chunks(search.sieve):
        effect, other = map(base_numbers, (part["effect_allele"], part["other_allele"]))
        search.add(part.assign(effect=effect, other=other), CHECKED)
    rows = {name: column.to_numpy() for name, column in search.found().items()}
    dropped = {"not among the panel's common SNPs": search.n_read - len(rows["z"])}
    place = rows["place"]
    sign = orientation(rows["effect"], rows["other"], *(base[place] for base in catalogue.bases))
    rows["z"] = sign * rows["z"]
    kept = np.ones(len(place), bool)
    for reason, passes in _checks(rows, sign, kept, catalogue, limits, required):
        dropped[reason] = int(np.count_nonzero(kept & ~passes))
        kept &= passes
        if not kept.any():
            listing = "; ".join(f"{why}: {count:,}" for why, count in dropped.items() if count)
            raise InputError(f"{source}: no SNP passes quality control. Rows dropped, {listing}")

    counts = {"read": search.n_read, **dropped, "kept": np.count_nonzero(kept)}
    notes = {"read": f"as {sumstats.layout.format}", "kept": search.note}
    log = pd.DataFrame(
        [(reason, count, notes.get(reason, "")) for reason, count in counts.items()],
        columns=["reason", "rows", "note"],
    )
    order = np.flatnonzero(kept)[np.argsort(place[kept], kind="stable")]
    frequency = np.where(sign < 0, 1 - rows["frequency"], rows["frequency"])
    return Cleaned(place[order], rows["z"][order], rows["n"][order], frequency[order], log)


def _checks(
    rows: dict[str, Any],
    sign: Integers,
    kept: Flags,
    catalogue: Catalogue,
    limits: QualityControl,
    required: dict[str, Flags],
) -> Iterator[tuple[str, Flags]]:
    """Each reason, with the rows that pass. Some depend on the rows that are `kept` by then."""
    place, effect, other, z, n = (rows[name] for name in ("place", "effect", "other", "z", "n"))
    yield "not the additive test", rows["additive"]
    for reason, flags in required.items():
        yield reason, flags[place]
    yield "not on an autosome", catalogue.autosomal[place]
    if limits.drop_mhc:
        yield "in the MHC", ~catalogue.in_mhc[place]
    yield "low INFO or confidence", ~(rows["info"] <= limits.min_info) & rows["confident"]
    yield "alleles are not two of A, C, G, T", (effect >= 0) & (other >= 0) & (effect != other)
    yield "A/T or C/G", effect + other != 3

    def shared() -> Flags:
        return np.bincount(place[kept], minlength=len(catalogue))[place] > 1

    repeats, again = kept & shared(), np.zeros(len(kept), bool)
    records = pd.DataFrame({name: column[repeats] for name, column in rows.items()})
    again[repeats] = records.duplicated()
    yield "exact repeat of an earlier row", ~again
    yield "several rows for one SNP", ~shared()
    yield "alleles differ from the panel's", sign != 0
    yield "no valid effect, SE, p-value or N", np.isfinite(z) & np.isfinite(n) & (n > 1)
    yield "rare", ~(rows["maf"] <= limits.min_maf)
    yield "N over 5 SD from its mean", np.abs(n - n[kept].mean()) <= 5 * n[kept].std() + 1e-6
    if limits.drop_strongest:
        yield "z² of max(80, N / 1000) or more", z**2 < chi2_limit(n[kept])
