import numpy as np
import pandas as pd

from tests.figures.test_report import figures
from tests.scoring.tables import run_of, wald_rows

R_GS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
METHODS = ["biased", "silent", *(f"valid {i}" for i in range(6))]


def test_power_is_hatched_only_where_the_matching_null_is_inflated(tmp_path):
    parameters = {f"r_g={r}, beta={b}": {"r_g": r, "beta": b} for r in R_GS for b in (0, 1)}
    rows = []
    for name, values in parameters.items():
        for method in METHODS:
            estimate = values["beta"] + (method == "biased" and values["r_g"] == 0.6)
            fits = wald_rows(
                name, method, values["beta"], np.full(5, float(estimate)), 0.1, **values
            )
            rows.append(fits.assign(pvalue=np.nan) if method == "silent" else fits)
    nulls = {f"r_g={r}, beta=1": f"r_g={r}, beta=0" for r in R_GS}
    run = run_of(pd.concat(rows, ignore_index=True), tmp_path, parameters, nulls)
    axes = next(figure for name, figure in figures(run) if name == "map-power").axes[0]

    assert [text.get_text() for text in axes.get_yticklabels()] == METHODS
    assert [text.get_text() for text in axes.get_xticklabels()] == [f"r_g={r}" for r in R_GS]
    assert axes.get_xlabel() == "beta=1"
    assert [patch.get_path().get_extents().bounds for patch in axes.patches] == [(6, 0, 1, 1)]
    assert sorted(text.get_text() for text in axes.texts) == ["(1.00)"] + ["1.00"] * 48
