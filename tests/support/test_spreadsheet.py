import csv

import numpy as np
import pandas as pd

from simkit.support.spreadsheet import write_csv


def test_text_stays_text_and_numbers_stay_exact(tmp_path):
    table = pd.DataFrame(
        {
            "=label": ["=1+1", 'a "b",\nc', "-0.5"],
            "mixed": [True, None, "@x"],
            "number": [0.1 + 0.2, np.nan, -np.inf],
            "kind": pd.Categorical(["+x", "y", None]),
        }
    )
    write_csv(table, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=label", "mixed", "number", "kind"],
            ["'=1+1", "True", "0.30000000000000004", "'+x"],
            ['a "b",\nc', "", "", "y"],
            ["-0.5", "'@x", "-inf", ""],
        ]
