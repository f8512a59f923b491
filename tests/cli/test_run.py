"""Bad input gets exit status 2 and names the file, the field and the mend, before any work."""

import os
import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest

from simkit import cli
from tests.tiny import tiny_scenario


@pytest.fixture
def simkit_run(tmp_path, monkeypatch, capsys):
    scenario = tiny_scenario(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIMKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("os._exit", sys.exit)

    def run(arguments="", line=""):
        scenario.write_text(scenario.read_text() + line)
        monkeypatch.setattr("sys.argv", ["simkit", "run", "tiny.yaml", *shlex.split(arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        assert not (tmp_path / "runs").exists()
        assert not (tmp_path / "cache" / "panels").exists()
        return stop.value.code, "".join(capsys.readouterr())

    return run


THOUSAND = list(range(1000))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sed: 2", ["unknown key 'sed'", "Did you mean 'seed'"]),
        ("Seed: 2", ["unknown key 'Seed'", "Did you mean 'seed'"]),
        ("replicates: 3", ["line", "duplicate key", "once for each key"]),
        ("A title", ["line", "start a title with #"]),
        ("grid:\n\tbeta: [0]", ["line", "Use plain spaces"]),
        ("alpha: 5", ["alpha", "less than 1", "got 5"]),
        ("alpha: 0,05", ["alpha", "valid number", "got '0,05'"]),
        ("grid: {rg: [0]}", ["unknown key 'rg'", "Did you mean 'r_g'"]),
        ("grid: {h2: [0.5, 1.5]}", ["setting 'h2=1.5'", "h2", "got 1.5"]),
        ("grid: {h2_outcome: [true]}", ["h2_outcome should be a number"]),
        ("grid: {beta: [.nan]}", ["beta", "finite"]),
        ("grid: {beta: [1, 1.0]}", ["grid.beta", "listed twice"]),
        ("grid: {n_overlap: [0]}", ["grid.n_overlap", "keep one"]),
        pytest.param(
            f"grid: {{beta: {THOUSAND}, r_g: {THOUSAND}}}", ["grid", "limit of 10,000"], id="grid"
        ),
        ("engine: fast", ["engine", "Choose from: individual"]),
    ],
)
def test_a_bad_file(simkit_run, line, words):
    status, said = simkit_run(line=line)
    assert status == 2
    assert all(word in said for word in ["tiny.yaml", *words]), said


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--methods iwv", ["methods", "Did you mean 'ivw'"]),
        ("--methods ivw,ivw", ["methods", "its own label"]),
        ("--set design=apss", ["design", "Did you mean 'mr-apss'"]),
        ("--set n_overlap=1001", ["n_overlap", "1,000"]),
        ("--set n_exposure=5000", ["panel holds 1,500", "mosaics"]),
        ("--set beta", ["--set beta", "KEY=VALUE"]),
        ("--replicates 0", ["replicates", "got 0"]),
        ("--replicates 1000001", ["replicates", "1000000"]),
        (f"--replicates 1000000 --set beta={','.join('0123456789')},10", ["limit of 20,000,000"]),
        ("--genotypes absent", ["absent", "does not exist"]),
        ("--plugin absent.py", ["absent.py", "No such file"]),
        ("--jobs 0", ["--jobs", "from 1"]),
        ("--jobs 10000 --replicates 10000", ["memory", "Use --jobs"]),
        ("--shard 3/2", ["--shard", "such as 2/8"]),
        ("--runner slrum", ["--runner", "Did you mean 'slurm'"]),
        ("--out .", ["--out", "left as it is"]),
        ("--out tiny.bed", ["--out", "is a file"]),
    ],
)
def test_a_bad_option(simkit_run, arguments, words):
    status, said = simkit_run(arguments)
    assert status == 2
    assert all(word in said for word in words), said


@pytest.mark.parametrize("name", ["tiny.bed", "tiny.bim", "tiny.fam"])
@pytest.mark.parametrize("share", [0, 0.5, None])
def test_a_plink_file_that_is_cut_short_or_absent(simkit_run, tmp_path, name, share):
    path = tmp_path / name
    path.unlink() if share is None else os.truncate(path, int(path.stat().st_size * share))
    status, said = simkit_run()
    assert status == 2
    assert f"{tmp_path}/tiny." in said
    assert name[-4:] in said


def test_a_dry_run_shows_the_plan_and_writes_nothing(simkit_run):
    status, said = simkit_run("--dry-run --set beta=0,2e-1")
    assert status == 0
    assert "setting beta=0.2: 4 replicates" in said
    assert "16 fits: 0 already stored, 16 to compute" in said


def test_help_loads_no_numerical_library():
    code = "import sys, simkit.cli; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_version_is_the_installed_one():
    said = subprocess.check_output([sys.executable, "-m", "simkit", "--version"], text=True)
    assert said == f"simkit {version('mr-simkit')}\n"
