"""Where the LD blocks of a panel begin and end."""

import re
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import plain_chromosome
from simkit.genotypes.panel import Panel
from simkit.support.errors import InputError
from simkit.support.tables import HEADER_WITHIN, TextTable

MIN_SNPS = 20
"""A block with fewer is left out."""
MAX_LENGTH = 5_000_000
GAP = 1_000_000
"""SNPs or blocks this far apart count as unlinked."""
FIRST_ROW = re.compile(r'(?i)\s*"?(chr)?(\d\d?|x|y)"?[\s,;]|\s*[^\s,;#]+([\s,;]+"?\d[\d.e+]*"?){2}')
"""A chromosome, or any name and two numbers. Above the first such line is a header or a track."""


def read_bed_table(path: Path) -> pd.DataFrame:
    """The chromosome, start and stop of each block: the first three columns of a BED table."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = list(islice(file, HEADER_WITHIN))
    except OSError as error:
        raise InputError(f"genotypes.blocks: {path} cannot be read: {error.strerror}") from None
    first = next((at for at, line in enumerate(lines) if FIRST_ROW.match(line)), None)
    if first is None:
        raise InputError(
            f"genotypes.blocks: {path} is not a BED table. Give a text file with a line for each "
            "LD block, such as: chr1 10583 1892607"
        )
    line = lines[first].strip("\n")
    separator = next((each for each in "\t;," if each in line), " ")
    width = len(line.split(separator.strip(" ") or None))
    table = TextTable(
        str(path), ("chromosome", "start", "stop", *[""] * (width - 3)), separator, first, ()
    )
    rows = table.read(text=["chromosome"], numbers=["start", "stop"])
    table.require(rows["chromosome"], rows["chromosome"].notna(), "must name a chromosome")
    table.require(rows["start"], rows["start"] >= 0, "must be a position")
    table.require(rows["stop"], rows["stop"] > rows["start"], "must be above the block's start")
    return rows.assign(chromosome=rows["chromosome"].map(plain_chromosome))


def cut(panel: Panel, bed: Path | None) -> list[range]:
    """The panel's SNPs in each block, in genome order."""
    spans = _by_distance(panel) if bed is None else _by_table(panel, read_bed_table(bed))
    kept = sorted({span for span in spans if len(span) >= MIN_SNPS}, key=lambda s: (s[0], s[-1]))
    if not kept:
        first, last = (f"{panel.chromosome[at]}:{panel.position[at]:,}" for at in (0, -1))
        mend = "Check that both are on one genome build" if bed else "Give denser genotypes"
        raise InputError(
            f"{bed or 'genotypes'}: no block holds {MIN_SNPS} or more of the {panel.n_snps:,} "
            f"common variants, which run from {first} to {last}. {mend}"
        )
    return kept


def partners(panel: Panel, spans: list[range]) -> list[int | None]:
    """For each block, the largest of those that are far from it, or else that it does not touch.

    The largest has the highest rank, and so loses least in a projection.
    """
    first, last = (panel.coordinate[[span[end] for span in spans]] for end in (0, -1))
    size = np.array([len(span) for span in spans])
    found: list[int | None] = []
    for start, stop in zip(first, last, strict=True):
        distance = np.maximum(first - stop, start - last)
        best = int(np.lexsort((size, distance > 0, distance >= GAP))[-1])
        found.append(best if distance[best] > 0 else None)
    return found


def _by_table(panel: Panel, table: pd.DataFrame) -> list[range]:
    spans = []
    codes, names = pd.factorize(panel.chromosome)
    for code, name in enumerate(map(plain_chromosome, names)):
        offset, end = np.searchsorted(codes, [code, code + 1])
        limits = table.loc[table["chromosome"] == name, ["start", "stop"]].to_numpy()
        # BED counts from 0 and leaves out its end, where a .bim counts from 1.
        places = offset + np.searchsorted(panel.position[offset:end], limits, side="right")
        spans += [range(*pair) for pair in places.tolist()]
    return spans


def _by_distance(panel: Panel) -> list[range]:
    """Runs of SNPs with no wide gap, the long ones in equal pieces."""
    at = panel.coordinate
    edges = [0, *(np.flatnonzero(np.diff(at) >= GAP) + 1), len(at)]
    cuts = []
    for start, stop in pairwise(edges):
        pieces = max(1, -(-(at[stop - 1] - at[start]) // MAX_LENGTH))
        cuts += np.searchsorted(at, np.linspace(at[start], at[stop - 1], pieces + 1)[:-1]).tolist()
    return [range(*pair) for pair in pairwise([*cuts, len(at)])]
