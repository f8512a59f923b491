"""Every simulation figure, end to end, at toy scale."""

import re
import shlex
import shutil

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import simkit
from simkit.cli import app
from simkit.figures.catalogue import chosen
from tests.figures.browser import rendered

IDS = [figure.id for paper in chosen() for figure in paper.figures]
SMALL = {"n_exposure": 6000, "n_outcome": 6000, "n_overlap": 3000, "n_foreground": 100}
TOY = {"genotypes": "small", "replicates": 2, "jobs": 1, "progress": False}
PLUGIN = """
import simkit

@simkit.method("<b>$x_1")
def mine(data: simkit.Instruments):
    return simkit.Estimate(float(data.beta_outcome.mean()), 1.0)
"""


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    (folder / "page").mkdir()
    (folder / "page/findings.md").write_text("## Findings\n\nWritten by the maintainers.")
    toy = SMALL | {"n_genes": 12}
    return simkit.reproduce(out=folder / "out", publish=folder / "page", set=toy, **TOY)


def test_every_panel_of_every_figure_has_numbers_and_no_fit_fails(done):
    panels = {name: pd.read_csv(done.folder / f"{name}.csv")["panel"].nunique() for name in IDS}
    assert list(panels.values()) == [5, 2, 2, 3, 2, 5, 2, 2, 3, 2, 2, 1, 4, 12]
    for name in IDS:
        assert (done.folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (done.folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    for run in done.runs.values():
        assert set(run.results["status"]) <= {"ok", "skipped"}


def test_every_claim_finds_its_results_and_two_replicates_decide_none(done):
    claims = pd.read_csv(done.folder / "claims.csv", keep_default_na=False)
    assert list(claims["figure"].unique()) == IDS
    assert set(claims["verdict"]) == {"inconclusive"}
    for column in "evidence", "evidence_with_defaults":
        assert not claims[column].str.contains("has no results").any()


def test_a_setting_that_figures_share_has_the_same_fits_in_each(done):
    one, other = (done.runs[name].results for name in ("fig-s1-null", "fig-s3-overlap"))
    columns = ["method", "estimate", "seconds"]
    shared = [rows[rows["r_e"] == 0.6][columns].reset_index(drop=True) for rows in (one, other)]
    pd.testing.assert_frame_equal(*shared)


def test_the_index_is_whole_in_chromium(done, tmp_path):
    page = rendered(done.folder / "index.html", tmp_path)
    assert page.count("<img") == len(IDS)
    links = re.findall(r'(?:src|href)="(.*?)"', page)
    assert all(link.startswith("data:") or f'id="{link[1:]}"' in page for link in links)
    assert "mr-apss-v1, mr-apss: p &lt; 5e-4, r² &lt; 0.01" in page
    assert "3,000 people" in page


def test_the_published_page_links_to_what_is_there_and_takes_in_the_findings(done):
    folder = done.folder.parent / "page"
    page = MarkdownIt("commonmark").enable("table").render((folder / "README.md").read_text())
    files = set(re.findall(r'(?:src|href)="([^#].*?)"', page))
    assert files == {path.name for path in folder.iterdir() if path.suffix != ".md"}
    assert page.count("<td><strong>inconclusive") == len(done.claims)
    assert "<h2>Findings</h2>" in page


def test_a_plugin_joins_a_figure_at_the_cost_of_its_own_fits(done, tmp_path):
    plugin = tmp_path / "mine.py"
    plugin.write_text(PLUGIN)
    out = shutil.copytree(done.folder, tmp_path / "out")
    options = TOY | {"out": out, "set": SMALL, "plugins": [plugin]}
    plan = simkit.reproduce("S9", dry_run=True, **options)
    assert plan.n_fits - plan.n_stored == 2
    again = simkit.reproduce("S9", **options)
    plotted = pd.read_csv(out / "S9.csv")
    assert plotted["panel"][plotted["method"] == "<b>$x_1"].nunique() == 3
    assert "<b>$x_1" not in (out / "index.html").read_text()
    # The command on the page finds everything stored.
    printed = CliRunner().invoke(app, shlex.split(again.command)[1:]).output
    assert "already stored, 0 computed" in printed
    assert "3 inconclusive" in printed


def test_null_scenarios_can_have_more_replicates(tmp_path):
    plan = simkit.reproduce("S1", out=tmp_path, replicates=200, null_replicates=500, dry_run=True)
    counts = {study.name: study.scenario.replicates for study in plan.studies}
    assert counts == {"fig-s1-null": 500, "fig-s1-estimates": 200, "fig-s1-power": 200}


def test_methods_and_parameters_go_to_the_scenarios_that_can_take_them(tmp_path):
    options = {"out": tmp_path, "dry_run": True}
    plan = simkit.reproduce("S2", "S7", "cammel-3", methods=["ivw"], set={"eta": 0.5}, **options)
    assert [study.name for study in plan.studies] == ["fig-s2-pleiotropy", "fig-s7-pleiotropy"]
    assert plan.studies[1].settings[0].design.eta == 0.5
    with pytest.raises(simkit.InputError, match="unknown key 'eta'"):
        simkit.reproduce("S2", set={"eta": 0.5}, **options)
    with pytest.raises(simkit.InputError, match="unknown method 'iwv'"):
        simkit.reproduce("S2", methods=["iwv"], **options)


def test_an_argument_of_the_wrong_kind_is_named():
    with pytest.raises(simkit.InputError, match="null_replicates"):
        simkit.reproduce("S2", null_replicates="many")


def test_publishing_spares_a_readme_that_is_not_ours(tmp_path):
    (tmp_path / "README.md").write_text("# My thesis")
    with pytest.raises(simkit.InputError, match=r"README\.md was not written by simkit"):
        simkit.reproduce("S2", out=tmp_path / "out", publish=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]
