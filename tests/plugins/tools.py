"""Plugin files, and the command line in this process."""

import importlib
import shlex
import shutil
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from typer.testing import CliRunner

from simkit.cli import app
from simkit.runner.study import load_study
from simkit.scenario.overrides import Overrides
from simkit.tasks.run import Execution, compute, publish

ROOT = Path(__file__).parents[2]
REFERENCE, EXAMPLES = ROOT / "tests" / "reference", ROOT / "examples"
TABLE = REFERENCE / "instruments" / "valid-30.tsv"
SIMKIT = [sys.executable, "-P", "-m", "simkit"]
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is absent")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"))
    return path


def one_liner(name, returns="simkit.Estimate(1.0, 1.0)"):
    """The text of a plugin, whose function is on its line 5."""
    head = f"import numpy as np\nimport simkit\n@simkit.method({name!r})\n"
    return f"{head}def fit(data: simkit.Instruments):\n    return {returns}\n"


def install(folder, package, text, **points):
    write(folder / package / "__init__.py", text)
    info = folder / f"{package}-1.0.dist-info"
    write(info / "METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    lines = [f"{name} = {target}" for name, target in points.items()]
    write(info / "entry_points.txt", "\n".join(["[simkit.methods]", *lines]))
    sys.path.append(str(folder))
    importlib.invalidate_caches()


def command(line, status=0):
    """What a command prints on standard output."""
    words = shlex.split(line) if isinstance(line, str) else list(map(str, line))
    assert words[0] == "simkit"
    done = CliRunner().invoke(app, words[1:], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.stdout


def run(scenario, out, jobs=1, **overrides):
    """The plan and the run of `simkit.run`, without the report, which costs more than all else."""
    study = load_study(scenario, Overrides(**overrides))
    planned, store = compute([study], out, Execution(jobs, progress=False))
    return planned, publish(study, store, out, out, report=False)


def keys(scenario, **overrides):
    """What each method's fits are stored under."""
    study = load_study(scenario, Overrides(**overrides))
    return {entry.label: study.settings[0].fit_key(entry) for entry in study.entries}


def changed(before, after):
    return {label for label in after if before.get(label) != after[label]}
