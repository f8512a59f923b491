import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simkit
from simkit.support.yaml_files import write_yaml
from tests.methods.locus.cases import engine_on
from tests.plugins.tools import command, one_liner, run, write
from tests.tiny import tiny_scenario

METHODS = [
    "ivw",
    "divw",
    {"name": "weighted-median", "label": "median, 50 draws", "draws": 50},
    {"name": "mr-apss", "instruments": {"p_threshold": 5e-3}},
    {"name": "mr-apss-jackknife", "v1": True},
    {"name": "cause", "instruments": {"p_threshold": 1e-3, "r2": 0.1}},
    "tsls",
    {"name": "genius", "se": "published"},
    {"name": "mine", "instruments": {"p_threshold": 1e-4}},
]
LABELS = [each if isinstance(each, str) else each.get("label", each["name"]) for each in METHODS]
MINE = one_liner("mine", "simkit.Estimate(np.random.normal() + len(data), 1.0)")
SETTING = "beta=0.3"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulate")
    write(folder / "mine.py", MINE)
    keys = {"replicates": 3, "grid": {"beta": [0, 0.3]}, "plugins": ["mine.py"]}
    return run(tiny_scenario(folder, methods=METHODS, **keys), folder / "out")[1]


def assert_files_give_the_stored_fit(finished, setting, label, out, *more):
    results = finished.results
    stored = results.query("setting == @setting and replicate == 1 and method == @label")
    assert set(stored["status"]) == {"ok"}
    cell = "--setting", setting, "--replicate", 1, "--method", label
    said = command(["simkit", "simulate", finished.folder, *cell, "--out", out, *more])
    assert f"{stored['estimate'].iloc[0]:.6g}" in said.split(f"{label}: ok")[1]
    (line,) = (line for line in said.splitlines() if line.startswith("  simkit fit"))
    fitted = pd.read_csv(io.StringIO(command(line)))
    for column in ("estimate", "se", "pvalue"):
        np.testing.assert_allclose(fitted[column], stored[column], rtol=1e-6, atol=1e-9)
    return said


@pytest.mark.parametrize("label", LABELS)
def test_fitting_the_files_gives_the_stored_estimate(finished, tmp_path, label):
    plugin = "--plugin", finished.folder.parent / "mine.py"
    said = assert_files_give_the_stored_fit(finished, SETTING, label, tmp_path / "a b", *plugin)
    assert Path(re.search("PLINK prefix: (.*)", said)[1] + ".bed").is_file()


@pytest.mark.parametrize(
    "change",
    [
        {"engine": "summary"},
        {"genome_share": 0.5},
        {"n_exposure": 500, "n_outcome": 500, "n_selection": 1000},
    ],
    ids=str,
)
def test_the_files_hold_all_that_mr_apss_needs_in_other_studies(finished, tmp_path, change):
    made = simkit.simulate(finished.folder, method="mr-apss", set=change, out=tmp_path)
    from_files = pd.read_csv(io.StringIO(command(made.fit_command)))
    assert from_files["estimate"].item() == pytest.approx(made.fit()["estimate"].item(), 1e-6)


def test_a_method_that_reads_p_values_gets_the_third_sample_s_from_the_files(finished, tmp_path):
    @simkit.method("largest-p")
    def largest_p(data: simkit.Instruments):
        return simkit.Estimate(data.pvalue_exposure.max())

    change = {"n_exposure": 500, "n_outcome": 500, "n_selection": 1000}
    made = simkit.simulate(finished.folder, set=change, out=tmp_path)
    from_files = simkit.fit(tmp_path / "harmonised.tsv", largest_p)["estimate"].item()
    assert from_files == pytest.approx(made.instruments.pvalue_exposure.max())


def test_the_same_holds_for_a_locus(tmp_path):
    engine_on(tmp_path, n_people=150)
    methods = ["stwas", "otwas", "cammel-projection"]
    scenario = {"design": "cammel", "genotypes": "panel", "replicates": 2, "methods": methods}
    write_yaml(scenario | {"parameters": {"n_genes": 8}}, tmp_path / "locus.yaml")
    _, finished = run(tmp_path / "locus.yaml", tmp_path / "out")
    for label in methods:
        assert_files_give_the_stored_fit(finished, "default", label, tmp_path / "locus")
    made = simkit.simulate(finished.folder)
    assert made.locus.z_eqtl.shape == (60, 8) == (len(made.locus.snp), len(made.truth.effect))
    with pytest.raises(simkit.Skip):
        _ = made.instruments


def test_one_call_gives_the_views_of_a_scenario_or_a_run(finished):
    scenario = finished.folder.parent / "tiny.yaml"
    stored = finished.results.query("setting == @SETTING and replicate == 2 and method == 'ivw'")
    for made in (
        simkit.simulate(scenario, setting="beta = 0.3", replicate=2),
        simkit.simulate(finished.folder, set={"beta": 0.3}, replicate=2),
    ):
        assert made.truth.effect == 0.3 and made.seed == stored["seed"].item()
        assert made.individuals.dosages.shape == (500, stored["n_instruments"].item())
        assert set(made.instruments.snp) < set(made.genome_wide.snp)
        assert made.fit()["estimate"].item() == stored["estimate"].item()


def test_a_run_s_plugins_are_not_executed(finished, tmp_path):
    theirs = shutil.copytree(finished.folder, tmp_path / "theirs")
    trap = write(tmp_path / "trap.py", f"open({str(tmp_path / 'ran')!r}, 'w')\n{MINE}")
    manifest = (theirs / "manifest.json").read_text()
    (theirs / "manifest.json").write_text(
        manifest.replace(str(finished.folder.parent / "mine.py"), str(trap))
    )
    assert json.loads((theirs / "manifest.json").read_text())["scenario"]["plugins"] == [str(trap)]
    line = ["simkit", "simulate", theirs, "--out", tmp_path / "files", "--method"]
    assert "ivw: ok" in command([*line, "ivw"])
    said = command([*line, "mine"])
    assert "Not fitted" in said and f"--plugin {trap}" in said
    marked = pd.read_csv(tmp_path / "files" / "harmonised.tsv", sep="\t")["instrument"].sum()
    assert marked == finished.results.query("method == 'mine'")["n_instruments"].iloc[0]
    assert not (tmp_path / "ran").exists()
    assert "mine: ok" in command([*line, "mine", "--plugin", trap])


def test_only_its_own_unedited_files_are_replaced(finished, tmp_path):
    notes = write(tmp_path / "notes.txt", "mine")
    simkit.simulate(finished.folder, out=tmp_path)
    assert (tmp_path / "people.tsv").exists()
    simkit.simulate(finished.folder, out=tmp_path, set={"n_overlap": 0, "n_outcome": 500})
    assert not (tmp_path / "people.tsv").exists() and notes.read_text() == "mine"

    for folder in (tmp_path, tmp_path / "other"):
        write(folder / "exposure.tsv", "real data")
        before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
        with pytest.raises(simkit.InputError, match=r"exposure\.tsv is not a file that simkit"):
            simkit.simulate(finished.folder, out=folder)
        assert {path: path.read_bytes() for path in folder.iterdir()} == before
    with pytest.raises(simkit.InputError, match="is a file"):
        simkit.simulate(finished.folder, out=notes)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"setting": "beta=1"}, "unknown setting.*beta=0.3"),
        ({"replicate": 3}, "replicates 0 to 2"),
        ({"replicate": -1}, "replicates 0 to 2"),
        ({"method": "ivv"}, "Did you mean 'ivw'"),
    ],
)
def test_what_does_not_exist_is_refused(finished, asked, message):
    with pytest.raises(simkit.InputError, match=message):
        simkit.simulate(finished.folder, **asked)


def test_a_replay_that_hangs_shows_where(finished, tmp_path):
    plugin = write(tmp_path / "hangs.py", one_liner("hangs", "__import__('time').sleep(60)"))
    more = "--method", "hangs", "--plugin", plugin, "--set", "timeout_s=2", "--out", tmp_path
    said = command(["simkit", "simulate", finished.folder, *more])
    assert "stopped after 2 s" in said and 'hangs.py", line 5' in said
