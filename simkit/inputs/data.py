"""A user's own data, as the views that methods take."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from simkit.inputs.background import read_background
from simkit.inputs.harmonised import EFFECTS, read_harmonised
from simkit.inputs.locus import read_locus
from simkit.inputs.people import TRAITS, read_people
from simkit.support.errors import InputError, Skip
from simkit.support.tables import Table, open_table
from simkit.views import View
from simkit.views.view import Kind

NEEDS = {
    "Instruments": f"harmonised effects: a table with {', '.join(EFFECTS)}",
    "GenomeWide": "genome-wide data: the harmonised effects of all SNPs, with LD scores in 'L2' "
    "and the instruments marked in a 0/1 column 'instrument'",
    "Individuals": "people: a table with exposure, outcome and a column of dosages for each SNP",
    "Locus": "a locus: a folder of GWAS and eQTL z-scores with their LD",
}
NOT_HARMONISED = (
    "If this is one trait's GWAS, give it and the other trait's to a scenario with `design: gwas`, "
    "which harmonises and clumps them: see docs/real-data.md"
)


@dataclass(frozen=True, eq=False)
class Data:
    """The views that one table or folder gives."""

    views: tuple[View, ...]

    def view(self, kind: type[Kind]) -> Kind:
        """The view of this kind. Raises `Skip`, with what is missing, if the data give none."""
        for view in self.views:
            if isinstance(view, kind):
                return view
        raise Skip(f"needs {NEEDS.get(kind.__name__, kind.__name__)}")


def read_data(
    source: Path | str | pd.DataFrame,
    *,
    background: Path | str | Mapping[str, Any] | None = None,
    p_threshold: float | None = None,
) -> Data:
    """Read harmonised effects, people or a locus.

    Parameters
    ----------
    source
        A text table, a DataFrame, or the folder of a locus.
    background
        For harmonised effects: the 2 × 2 matrices ``C`` and ``Omega``, or a JSON file of them.
    p_threshold
        For harmonised effects: only rows with at most this p-value are instruments.

    Raises
    ------
    InputError
        With the row and column at fault.
    """
    if p_threshold is not None and not 0 < p_threshold <= 1:
        raise InputError(f"--p-threshold: must be above 0 and at most 1; got {p_threshold}")
    if not isinstance(source, pd.DataFrame) and Path(source).is_dir():
        view: View = read_locus(Path(source))
    else:
        table = _opened(source)
        if EFFECTS[0] in table:
            known = None if background is None else read_background(background)
            return Data(read_harmonised(table, background=known, p_threshold=p_threshold))
        view = read_people(table)
    if background is not None or p_threshold is not None:
        raise InputError(
            "--background and --p-threshold apply only to a table of harmonised effects; "
            "leave them out"
        )
    return Data((view,))


def _opened(source: Path | str | pd.DataFrame) -> Table:
    """A table that has all the columns of harmonised effects, or else those of people."""
    try:
        table = open_table(source, [*EFFECTS, *TRAITS])
        of_people = any(name in table for name in TRAITS) and not any(n in table for n in EFFECTS)
        for name in TRAITS if of_people else EFFECTS:
            table.place(name)
    except InputError as error:
        if isinstance(source, pd.DataFrame) or Path(source).exists():
            raise InputError(f"{error}\n{NOT_HARMONISED}") from None
        raise
    return table
