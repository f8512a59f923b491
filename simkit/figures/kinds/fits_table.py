"""Each method's result for one pair of traits, as a table."""

from typing import Self

import pandas as pd

from simkit.figures.source import Sources
from simkit.figures.style import scientific
from simkit.figures.table_panel import TablePanel, cell


class FitsTable(TablePanel):
    """A row for each method, on the scenario's first exposure and first outcome."""

    name = "fits-table"

    def expanded(self, sources: Sources) -> list[Self]:
        return [self.titled_by_example(sources)]

    def numbers(self, sources: Sources) -> pd.DataFrame:
        return self.example(sources, "method_name", "n_valid")

    def cells(self, numbers: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Method": fit.method_name,
                "Threshold": scientific(fit.p_threshold),
                "Instruments\n(valid)": cell("{:,.0f} ({:,.0f})", fit.n_instruments, fit.n_valid),
                "Estimate": cell("{:z.4f}", fit.estimate),
                "SE": cell("{:.4f}", fit.se),
                "p": cell("{:.3g}", fit.pvalue),
            }
            for fit in numbers.itertuples()
        )
