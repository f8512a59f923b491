"""Every way in, and every bad plugin, through real workers."""

import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import simkit
from simkit.cli.printing import print_faults
from tests.plugins.tools import EXAMPLES, command, install, needs_r, one_liner, run, write
from tests.tiny import tiny_scenario

BAD = {
    "wrong-type": ("0.5", "returned float; return simkit.Estimate"),
    "nan": ("simkit.Estimate(np.nan, 1.0)", r"no finite estimate \(nan\)"),
    "nan-se": ("simkit.Estimate(1.0, np.nan)", "se that is not above 0"),
    "array": ("simkit.Estimate(data.beta_outcome)", "must be one number"),
    "pvalue": ("simkit.Estimate(1.0, pvalue=2)", "not between 0 and 1"),
    "interval": ("simkit.Estimate(1.0, ci_lower=2, ci_upper=0)", "ci_lower above"),
    "extra": ("simkit.Estimate(1.0, model=object())", "an extra is one number"),
    "writes": ("data.beta_outcome.sort()", r"read-only.*\.copy\(\)"),
    "raises": ("1 / 0", "ZeroDivisionError"),
    "exits": ("exit(3)", r"called exit\(3\)"),
}
NOISY = (
    "print('noise') or __import__('os').write(1, b'noise') and simkit.Estimate(1.0, se=1.0, beta=7)"
)
R_IVW = """
    #' @method r-ivw
    ivw <- function(data, ending = FALSE) {
      cat("noise\\n")
      if (ending && nrow(data) %% 2) quit()
      x <- data$beta.exposure / data$se.outcome
      estimate <- sum(x * data$beta.outcome / data$se.outcome) / sum(x^2)
      list(estimate = estimate, draw = runif(1), pid = Sys.getpid(), n = nrow(data))
    }
"""
SCRIPT = """
    import sys, simkit
    from tests.plugins.tools import run
    from pathlib import Path

    def count(data): return float(len(data))

    @simkit.method("passed")
    def passed(data: simkit.Instruments): return simkit.Estimate(count(data))

    @simkit.method("named")
    def named(data: simkit.Individuals): return simkit.Estimate(count(data.snp))

    @simkit.method("fails")
    def fails(data: simkit.Instruments):
        return 1 / 0

    sys.path.append(sys.argv[3])
    run(sys.argv[1], Path(sys.argv[2]), jobs=2, methods=[passed, "named", "installed", fails])
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A run of two built-in methods, and then of the same with many plugins."""
    folder = tmp_path_factory.mktemp("plugins")
    scenario = tiny_scenario(folder, replicates=6)
    _, plain = run(scenario, folder / "out")
    texts = [one_liner(name, returns) for name, (returns, _) in BAD.items()]
    background = one_liner("background", "simkit.Estimate(data.background.C[0, 1])")
    plugins = [
        write(folder / "bad.py", "".join(texts)),
        write(folder / "random.py", "import random\n" + one_liner("noisy", NOISY) + background),
        write(folder / "ivw.R", R_IVW),
        write(folder / "ends.R", R_IVW.replace("r-ivw", "r-ends").replace("FALSE", "TRUE")),
    ]
    # No worker can make a replicate from here on.
    spoiler = "import simkit.engines.individual as engine\nengine.associate = None\n"
    write(
        plugins[0], f"{''.join(texts)}import sys\nif 'pytest' not in sys.modules: exec({spoiler!r})"
    )
    planned, added = run(scenario, folder / "out", plugins=plugins)
    return scenario, plugins, plain, planned, added


def rows(finished, method):
    return finished.results[finished.results["method"] == method].reset_index(drop=True)


def test_adding_methods_simulates_nothing_and_refits_nothing(study):
    _, _, plain, planned, added = study
    assert planned.n_stored == 12
    kept = added.results[added.results["method"].isin(["ivw", "egger"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept[plain.results.columns], plain.results, check_dtype=False)
    assert set(rows(added, "background")["status"]) == {"ok"}


def test_the_stored_background_is_the_replicate_s(study):
    scenario, *_, added = study
    made = simkit.simulate(scenario, replicate=3)
    assert rows(added, "background")["estimate"][3] == made.instruments.background.C[0, 1]


@pytest.mark.parametrize("name", BAD)
def test_a_bad_answer_fails_with_a_plain_message(study, name):
    own = rows(study[-1], name)
    assert set(own["status"]) == {"failed"} and own["estimate"].isna().all()
    assert re.search(BAD[name][1], own["message"][0])


def test_a_noisy_file_named_like_a_standard_module_works_and_its_extras_are_columns(study):
    own = rows(study[-1], "noisy")
    assert set(own["status"]) == {"ok"} and set(own["beta"]) == {7}


def test_the_printed_command_replays_a_failure(study, capsys):
    finished = study[-1]
    only = finished.results[finished.results["method"] == "raises"].iloc[2:]
    print_faults(simkit.Run(finished.folder, finished.manifest, only, finished.summary))
    said = capsys.readouterr().out
    frame = re.search(r'File ".*bad\.py", line \d+, in fit\n +return 1 / 0', said)[0]
    assert "simkit/runner" not in said
    replayed = command(said.split("Replay it with:")[1].strip())
    assert "replicate 2" in replayed and frame in replayed


@needs_r
def test_r_starts_once_and_its_end_costs_one_row(study):
    finished = study[-1]
    r, ends = rows(finished, "r-ivw"), rows(finished, "r-ends")
    assert r["estimate"].tolist() == pytest.approx(rows(finished, "ivw")["estimate"].tolist())
    assert r["pid"].nunique() == 1 and r["draw"].nunique() == 6
    odd = r["n"] % 2 == 1
    assert 0 < odd.sum() < 6
    assert ends["status"].tolist() == odd.map({True: "failed", False: "ok"}).tolist()
    assert ends["message"][odd].str.contains("quit").all()
    again = simkit.simulate(finished.folder, replicate=4, method="r-ivw", plugins=study[1][2])
    assert again.fit()["draw"].item() == r["draw"][4]


def test_a_script_s_functions_and_an_installed_one_reach_two_workers(tmp_path, request, capsys):
    install(tmp_path / "site", "installed_package", one_liner("installed"), x="installed_package")
    script = write(tmp_path / "script.py", SCRIPT)
    arguments = tiny_scenario(tmp_path), tmp_path / "out", tmp_path / "site"
    start = (
        f"import runpy, sys; sys.argv.pop(0); runpy.run_path({str(script)!r}, run_name='__main__')"
    )
    subprocess.run(
        [sys.executable, "-c", start, script, *arguments], cwd=request.config.rootpath, check=True
    )
    finished = simkit.load(tmp_path / "out")
    print_faults(finished)
    said = capsys.readouterr().out
    assert f'File "{script}", line 15, in fails\n    return 1 / 0' in said
    assert "setting='default', replicate=0, method='fails').fit()" in said
    results = finished.results[finished.results["method"] != "fails"]
    assert set(results["status"]) == {"ok"} and len(results) == 12
    counted = results[results["method"] != "installed"]
    assert (counted["estimate"] == counted["n_instruments"]).all()


def test_a_design_and_a_metric_come_from_a_file(tmp_path):
    plugin = shutil.copy(EXAMPLES / "design_and_metric.py", tmp_path)
    sizes = {"n_exposure": 1500, "n_outcome": 1500, "n_overlap": 1500, "n_loci": 5, "beta": 0.5}
    scenario = tiny_scenario(
        tmp_path, design="few-loci", parameters=sizes, plugins=["design_and_metric.py"]
    )
    _, finished = run(scenario, tmp_path / "out", methods=["ivw"])
    errors = (finished.results["estimate"] - 0.5).abs()
    assert errors.max() < 0.15
    scores = finished.summary.set_index("metric")["value"]
    assert scores["absolute_error"] == pytest.approx(errors.mean())

    with pytest.raises(simkit.InputError, match=r"not built in.*--plugin .*design_and_metric"):
        simkit.simulate(finished.folder)
    again = simkit.simulate(finished.folder, plugins=plugin).fit()
    assert again["estimate"].item() == finished.results["estimate"][0]
