"""The examples, the guide and the scenario that a newcomer meets."""

import re
import subprocess

import pytest

import simkit
from simkit.runner.study import load_study, scenario_path
from simkit.support.yaml_files import read_yaml, write_yaml
from tests.plugins.tools import EXAMPLES, REFERENCE, ROOT, command, needs_r, write
from tests.tiny import tiny_fileset

CASES = REFERENCE / "instruments"
# From mr.pivw 0.1.3's mr_pivw, with its defaults.
PIVW = {
    "tiny-4": (0.229747070186, 0.0844166631396),
    "weak-200": (0.355912909070, 0.0720180880090),
    "balanced-100": (0.197154173495, 0.0272949051293),
}
# From TwoSampleMR's mr_penalised_weighted_median, with 1,000 draws.
MEDIAN = {"outliers-25": (-0.375361086559, 0.0478), "directional-50": (0.153345511019, 0.0414)}


@pytest.mark.parametrize("case", PIVW)
def test_penalised_ivw_agrees_with_its_authors_package(case):
    row = simkit.fit(CASES / f"{case}.tsv", "pivw", plugins=EXAMPLES / "penalised_ivw.py").iloc[0]
    assert (row["estimate"], row["se"]) == pytest.approx(PIVW[case], rel=1e-10)


@needs_r
def test_robustbase_agrees_with_the_built_in_robust():
    if subprocess.run(["Rscript", "-e", "library(robustbase)"], capture_output=True).returncode:
        pytest.skip("robustbase is absent")
    for case in sorted(CASES.glob("*.tsv")):
        rows = simkit.fit(case, "robust,lmrob", plugins=EXAMPLES / "lmrob.R")
        ours, theirs = rows[["estimate", "se"]].to_numpy()
        assert ours == pytest.approx(theirs, abs=1e-4 * theirs[1]), case.name


@needs_r
@pytest.mark.parametrize("case", MEDIAN)
def test_the_penalised_median_agrees_with_twosamplemr(case):
    plugin = EXAMPLES / "penalised_median.R"
    row = simkit.fit(CASES / f"{case}.tsv", "penalised-median", plugins=plugin).iloc[0]
    assert row["estimate"] == pytest.approx(MEDIAN[case][0], rel=1e-10)
    # Three Monte Carlo SEs of an SD from 200 draws.
    assert row["se"] == pytest.approx(MEDIAN[case][1], rel=0.15)


def test_newcomer_treats_every_method_alike():
    study = load_study("newcomer")
    assert len({entry.selection for entry in study.entries}) == 1
    for design in (setting.design for setting in study.settings):
        assert design.causation == "structural"
        assert design.n_exposure == design.n_outcome == design.n_overlap


@needs_r
def test_the_guide_runs_from_top_to_bottom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A file of this name stands in for the bundled scenario: the same, on a tiny panel.
    small = read_yaml(scenario_path("newcomer")) | {"replicates": 2}
    small["genotypes"], small["settings"] = str(tiny_fileset(tmp_path)), {"valid": {}}
    small["parameters"] |= dict.fromkeys(["n_exposure", "n_outcome", "n_overlap"], 1500)
    write_yaml(small | {"grid": {"beta": [0]}}, tmp_path / "newcomer")

    guide = (ROOT / "docs" / "add-a-method.md").read_text()
    for language, text in re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL):
        if named := re.match(r"# (\S+\.\w+)\n", text):
            write(tmp_path / named[1], text)
        elif language == "console":
            for line in text.splitlines():
                assert "failed" not in command(line).lower()
        elif language == "python":
            exec(text, {"__name__": "__main__"})
    results = simkit.load("runs/newcomer").results
    assert set(results.loc[results["method"] == "largest-ratio", "status"]) == {"ok"}
    assert "Nothing to mend" in command("simkit check-method ratios.py")
