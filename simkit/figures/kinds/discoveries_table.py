"""The pairs of traits that some methods discover, with what each method makes of them."""

from typing import Self

import pandas as pd

from simkit.figures.pair_panel import PAIR, rows_of
from simkit.figures.source import Sources
from simkit.figures.style import short
from simkit.figures.table_panel import TablePanel, cell
from simkit.scoring.discoveries import among_traits, called

OF_PAIR = ["truth", "ldsc_r_g", "ldsc_r_g_se", "ldsc_c12", "ldsc_c12_se", "ldsc_c1", "ldsc_c2"]
OF_FIT = ["estimate", "pvalue", "n_instruments", "n_valid", "discovered"]


class DiscoveriesTable(TablePanel):
    """A row for each pair that one of the methods `by` discovers, and a column for each method."""

    name = "discoveries-table"
    key = (
        "A method's cell is its estimate and p-value, with * if that is a discovery. r_g and c₁₂ "
        "have their SEs. IVs counts a method's instruments, and in brackets the valid ones."
    )

    by: list[str]
    counted: list[str]
    """The methods whose instruments get a column."""

    def expanded(self, sources: Sources) -> list[Self]:
        return [self.model_copy(update={"title": f"Pairs found: {len(self.numbers(sources)):,}"})]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        rows = {
            pairs.method.label: rows_of(pairs).assign(discovered=called(pairs)).set_index(PAIR)
            for pairs in map(among_traits, self.fits(sources))
            if pairs
        }
        found = {
            p for label in self.by if label in rows for p in rows[label].query("discovered").index
        }
        if not found:
            return pd.DataFrame()
        order = [label for label in dict.fromkeys([*(self.methods or ()), *rows]) if label in rows]
        parts = [rows[label].reindex(columns=OF_FIT).add_prefix(f"{label}: ") for label in order]
        table = pd.concat([rows[order[0]].reindex(columns=OF_PAIR), *parts], axis=1)
        return table.loc[sorted(found)].reset_index()

    def cells(self, numbers: pd.DataFrame) -> pd.DataFrame:
        def column(template: str, *names: str) -> list[str]:
            return [cell(template, *values) for values in numbers[list(names)].to_numpy()]

        cells = {"Exposure": numbers["exposure"], "Outcome": numbers["outcome"]}
        if numbers["truth"].notna().any():
            cells["Truth"] = column("{:z.2f}", "truth")
        cells["r_g"] = column("{:z.2f} ({:.2f})", "ldsc_r_g", "ldsc_r_g_se")
        cells["c₁₂"] = column("{:z.2f} ({:.2f})", "ldsc_c12", "ldsc_c12_se")
        cells |= {"c₁": column("{:z.2f}", "ldsc_c1"), "c₂": column("{:z.2f}", "ldsc_c2")}
        labels = [name.removesuffix(": pvalue") for name in numbers if name.endswith(": pvalue")]
        for label in (label for label in self.counted if label in labels):
            counts = f"{label}: n_instruments", f"{label}: n_valid"
            cells[f"IVs of\n{self.shown(label)}"] = column("{:.0f} ({:.0f})", *counts)
        for label in labels:
            texts = column("{:z.2f} ({:.1g})", f"{label}: estimate", f"{label}: pvalue")
            stars = numbers[f"{label}: discovered"].map({True: "*", False: ""})
            cells[short(self.shown(label), 20)] = texts + stars
        return pd.DataFrame(cells)
