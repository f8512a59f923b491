import io
import json
import subprocess

import numpy as np
import pandas as pd
import pytest

import simkit
from tests.plugins.tools import REFERENCE, SIMKIT, TABLE, command, one_liner, write


def expected(area, case):
    return json.loads((REFERENCE / area / "expected.json").read_text())[case]


def printed(*words):
    return pd.read_csv(io.StringIO(command(["simkit", "fit", *words])))


@pytest.mark.parametrize(
    ("area", "file", "methods"),
    [
        ("instruments", "unequal-60.tsv", "ivw,ivw-random,egger,raps,robust"),
        ("individual", "all-valid.tsv.gz", "tsls, liml"),
    ],
)
def test_a_table_gives_the_reference_values(area, file, methods):
    rows = printed(REFERENCE / area / file, "--methods", methods)
    assert rows["method"].tolist() == methods.replace(" ", "").split(",")
    for row in rows.itertuples():
        known = expected(area, file.partition(".")[0])[row.method]
        assert (row.estimate, row.se) == pytest.approx((known["estimate"], known["se"]), rel=1e-4)


def test_mr_apss_takes_its_background_from_a_file(tmp_path):
    known, table = expected("genome-wide", "iv60-causal"), "genome-wide/iv60-causal.tsv"
    without = printed(REFERENCE / table, "--methods", "mr-apss").iloc[0]
    assert without["status"] == "skipped" and "--background" in without["message"]
    matrices = {name: known["inputs"][name] for name in ("C", "Omega")}
    background = write(tmp_path / "background.json", json.dumps(matrices))
    rows = printed(REFERENCE / table, "--methods", "mr-apss", "--background", background)
    assert rows["estimate"].item() == pytest.approx(known["mr-apss"]["converged"]["estimate"], 1e-3)


def test_a_locus_gives_a_row_for_each_gene():
    rows = printed(REFERENCE / "mediation" / "unconfounded", "--methods", "stwas,ivw")
    known, genes = expected("mediation", "unconfounded")["stwas"], rows[rows["method"] == "stwas"]
    assert genes["gene"].tolist() == known["genes"]
    np.testing.assert_allclose(genes["score"], known["score"], rtol=1e-5)
    assert genes.sort_values("score", ascending=False)["rank"].tolist() == list(range(1, 16))
    assert rows["status"].iloc[-1] == "skipped"


def test_seeds_options_and_thresholds_take_effect():
    def se(*more):
        return printed(TABLE, "--methods", "ivw,weighted-median", *more)["se"].tolist()

    assert se() == se("--seed", 1)
    for changed in (se("--seed", 2), se("--option", "draws=50")):
        assert changed[0] == se()[0] and changed[1] != se()[1]
    strong = (pd.read_csv(TABLE, sep="\t")["pval.exposure"] <= 1e-12).sum()
    narrowed = printed(TABLE, "--methods", "ivw", "--p-threshold", 1e-12)
    assert 1 < narrowed["n_instruments"].item() == strong < 30


@pytest.mark.parametrize(
    ("methods", "options", "message"),
    [
        ([], {}, "name at least one"),
        (["ivww"], {}, "Did you mean 'ivw'"),
        (["ivw"], {"draws": 5}, "unknown option 'draws'"),
        (["weighted-median"], {"draws": "many"}, "draws: should be a valid integer"),
    ],
)
def test_bad_requests_are_refused(methods, options, message):
    with pytest.raises(simkit.InputError, match=message):
        simkit.fit(TABLE, methods, options=options)


def test_options_of_any_name_reach_a_function_that_takes_them():
    @simkit.method("open-ended")
    def open_ended(view: simkit.Instruments, grid=np.ones(2), **more):  # noqa: B008
        return simkit.Estimate(sum(grid) + more["data"])

    rows = simkit.fit(TABLE, open_ended, options={"data": 1, "grid": [2, 3]})
    assert rows["estimate"].item() == 6


def test_the_caller_s_random_numbers_do_not_follow_from_a_fit():
    def next_draw():
        simkit.fit(TABLE, "ivw")
        return np.random.random()  # noqa: NPY002

    assert next_draw() != next_draw()


def test_standard_output_is_the_table_s_alone(tmp_path):
    noise = (
        "print('a'), __import__('os').system('echo b'), __import__('ctypes').CDLL(None).puts(b'c')"
    )
    text = one_liner("noisy", f"({noise}) and simkit.Estimate(1.0)") + one_liner("fails", "1 / 0")
    plugin = write(tmp_path / "csv.py", f"{text}{noise}")
    words = "fit", TABLE, "--methods", "noisy,fails,ivw", "--plugin", plugin
    done = subprocess.run([*SIMKIT, *words], capture_output=True, text=True, cwd=tmp_path)
    assert pd.read_csv(io.StringIO(done.stdout))["status"].tolist() == ["ok", "failed", "ok"]
    assert done.returncode == 0 and 'csv.py", line 10' in done.stderr
