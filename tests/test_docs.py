"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import simkit
from docs import generate
from simkit.runner.study import load_study
from simkit.support.discovery import bundled
from simkit.support.yaml_files import read_yaml

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("reports/**/README.md")]


def test_the_generated_pages_are_current(tmp_path):
    subprocess.run([sys.executable, "-m", "docs.generate", tmp_path], cwd=ROOT, check=True)
    for name in "scenario-reference.md", "scenario.schema.json":
        written, held = ((folder / name).read_text("utf-8") for folder in (tmp_path, ROOT / "docs"))
        assert held == written, "run: python -m docs.generate"


@pytest.mark.parametrize("name", bundled("scenarios"))
def test_a_bundled_scenario_fits_the_schema_and_loads(name):
    jsonschema.validate(read_yaml(bundled("scenarios")[name]), generate.schema())
    assert load_study(name).scenario.description


@pytest.mark.parametrize("fault", [{"parameters": {"h2": 2}}, {"grid": {"r_g": [0]}}, {"sed": 1}])
def test_the_schema_refuses_what_simkit_does(fault):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"design": "cause", "methods": ["ivw"]} | fault, generate.schema())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


@pytest.mark.parametrize("name", ["run", "fit", "method", "metric"])
def test_a_docstring_names_each_option(name):
    function = getattr(simkit, name)
    listed = " ".join(re.findall(r"(?m)^[\w, ]+$", inspect.getdoc(function))).replace(",", "")
    assert set(inspect.signature(function).parameters) <= set(listed.split())


def test_the_guide_to_running_a_scenario(tmp_path):
    guide = (ROOT / "docs" / "run-a-scenario.md").read_text("utf-8")
    for language, code in re.findall(r"(?s)```(yaml|sh|python)\n(.*?)```", guide):
        if language == "yaml":
            (tmp_path / "overlap.yaml").write_text(code)
            continue
        lines = [["-m", *shlex.split(line, comments=True)] for line in code.splitlines()]
        for arguments in lines if language == "sh" else [["-c", code]]:
            done = subprocess.run(
                [sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr

    # The quickstart shows what it says it does.
    summary = simkit.load(tmp_path / "runs" / "quickstart").summary
    assert not summary["n_failed"].any()
    rates = summary.query("metric == 'type1_error'").pivot(
        index="setting", columns="method", values="value"
    )
    assert (rates["ivw"] > 0.5).all() and (rates["mr-apss"] < 0.2).all()
