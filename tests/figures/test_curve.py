import pandas as pd
import pytest

from tests.figures.test_report import figures
from tests.scoring.tables import run_of, wald_rows


def sweep(folder, key, steps, null=True):
    betas = (0, 0.1) if null else (0.1, 0.2)
    parameters = {f"{b} {x}": {"beta": b, key: x} for b in betas for x in steps}
    rows = [
        wald_rows(name, "ivw", values["beta"], [0.1, 0.2, 0.3], 0.1, beta=values["beta"])
        for name, values in parameters.items()
    ]
    return dict(figures(run_of(pd.concat(rows, ignore_index=True), folder, parameters)))


@pytest.mark.parametrize(
    ("steps", "scale", "ticks"),
    [
        ([25_000, 50_000, 100_000, 1_600_000], "log", ["25,000", "50,000", "100,000", "1,600,000"]),
        ([1000, 5000, 9000], "linear", ["1,000", "5,000", "9,000"]),
        ([0, 100, 1000], "linear", ["0", "100", "1,000"]),
    ],
)
def test_a_geometric_sweep_gets_a_log_axis(tmp_path, steps, scale, ticks):
    axes = sweep(tmp_path, "n_exposure", steps)["power"].axes[0]
    assert axes.get_xscale() == scale
    assert [text.get_text() for text in axes.get_xticklabels()] == ticks


def test_a_parameter_whose_values_are_lists_gets_a_panel_for_each(tmp_path):
    lines = [axes.lines for axes in sweep(tmp_path, "sizes", [[1, 2], [3, 4]], False)["power"].axes]
    assert [list(line.get_xdata()) for [line] in lines] == [[0.1, 0.2]] * 2


def test_type_1_error_and_bias_are_drawn_along_overlap(tmp_path):
    drawn = sweep(tmp_path, "n_overlap", [0, 2500, 5000])
    curve, level = drawn["type1-error"].axes[0].lines
    assert list(curve.get_xdata()) == [0, 2500, 5000]
    assert list(curve.get_ydata()) == pytest.approx([2 / 3] * 3)
    assert level.get_ydata()[0] == 0.05
    biases = [axes.lines[0].get_ydata()[0] for axes in drawn["bias"].axes]
    assert biases == pytest.approx([0.2, 0.1])
