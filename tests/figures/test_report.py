import re

import matplotlib
import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

from simkit.figures.captions import samples
from simkit.figures.drawing import LINE, compose, rows_of, styles_for
from simkit.figures.kinds.discoveries_table import OF_PAIR, DiscoveriesTable
from simkit.figures.kinds.forest import Forest
from simkit.figures.kinds.qq import QQ
from simkit.figures.report import plans_for, write_report
from simkit.figures.source import Source
from simkit.figures.style import FIXED, STYLE_SHEET, Styles
from simkit.results.manifest import MethodRecord
from tests.figures.browser import rendered
from tests.scoring.tables import CASES, failing, gene_run, locus_rows, mr_run, run_of, wald_rows

AWKWARD = {"<b>$x_1": 0, "=1+1": 0, r"$\frac{$": 0, "_hidden": 0, "ivw": 3}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    run = mr_run(tmp_path_factory.mktemp("run"), AWKWARD)
    results = failing(run.results, [1], "<script>document.title = 'ran'</script>")
    parameters = {each.name: each.parameters for each in run.manifest.settings}
    run = run_of(results, run.folder, parameters, oracle={"_hidden": True})
    before = dict(matplotlib.rcParams.copy())
    write_report(run)
    assert dict(matplotlib.rcParams.copy()) == before
    return run


def figures(run):
    sources = {"": Source(run)}
    plans = plans_for(sources[""])
    for plan in plans:
        with matplotlib.style.context(["default", STYLE_SHEET]):
            figure = compose(rows_of(plan, sources), plan.title, "", styles_for(plans, sources))
            yield plan.id, figure


def test_each_figure_comes_as_png_pdf_and_numbers(run):
    names = {path.name for path in (run.folder / "figures").glob("[!.]*")}
    assert names == {
        f"{a}.{b}" for a in ("qq", "estimates", "power") for b in ("png", "pdf", "csv")
    }


def test_labels_stay_text_in_figures_and_spreadsheets(run):
    legend = dict(figures(run))["qq"].legends[0]
    assert [text.get_text() for text in legend.get_texts()] == list(AWKWARD)
    assert "'=1+1" in set(pd.read_csv(run.folder / "figures/qq.csv")["method"])


def test_pvalues_of_zero_stay_on_the_plot(run):
    assert (run.results["pvalue"][run.results["method"] == "ivw"] == 0).all()
    axes = dict(figures(run))["qq"].axes[0]
    heights = axes.lines[len(AWKWARD)].get_ydata()
    assert len(heights) == 50
    assert heights.min() == heights.max() == 300 < axes.get_ylim()[1]


def test_qq_panels_in_different_rows_have_one_scale_that_ends_at_a_tick(tmp_path):
    rows = [
        wald_rows(f"s{i}", "m", 0.0, np.zeros(50), 1.0).assign(pvalue=1e-70 if i == 3 else 0.5)
        for i in range(4)
    ]
    plots = dict(figures(run_of(pd.concat(rows, ignore_index=True), tmp_path)))["qq"].axes
    assert len({axes.get_ylim() for axes in plots}) == 1
    assert [axes.get_yticks()[-1] for axes in plots] == [100] * 4


def test_a_pdf_is_its_png_less_the_title(run):
    pdf = (run.folder / "figures/qq.pdf").read_bytes()
    points = np.array(re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf).groups(), float)
    down, across, _ = imread(run.folder / "figures/qq.png").shape
    assert points / 72 == pytest.approx([across / 200, down / 200 - LINE], abs=0.01)


def test_a_caption_gives_the_sample_sizes_that_occur_and_no_threshold_that_went_unused(tmp_path):
    sizes = {"samplesize_exposure": [16_000, 24_000], "samplesize_outcome": 40_000}
    rows = wald_rows("s", "lcv", 0.0, [0.1, 0.2], 1.0, n_instruments=np.nan, **sizes)
    caption = samples([QQ()], {"": Source(run_of(rows, tmp_path))})
    assert caption == "lcv: GWAS of 16,000 to 24,000 and 40,000 people."


def test_a_forest_writes_an_estimate_that_is_off_the_plot():
    estimate = np.array([0.1, 0.12, 0.08, 0.11, -15, np.nan])
    numbers = wald_rows("s", list("abcdef"), 0.0, estimate, 0.01)
    axes = Figure().add_subplot()
    Forest().draw(axes, numbers, Styles([]))
    assert [text.get_text() for text in axes.texts] == ["(-15)", "no answer"]


def test_a_wide_table_keeps_its_type_size_and_its_cells_apart():
    row = {"exposure": "Daytime sleepiness", "outcome": "Height (GIANT)"}
    row |= dict.fromkeys(OF_PAIR, -0.001)
    for method in "mr-apss-v1", "ivw", "raps", "weighted-mode", "egger", "cause":
        fit = {"estimate": -0.25, "pvalue": 3e-200, "discovered": True}
        row |= {f"{method}: {name}": value for name, value in fit.items()}
    with matplotlib.style.context(["default", STYLE_SHEET]):
        table = DiscoveriesTable(by=[], counted=[]), pd.DataFrame([row])
        texts = compose([[table]], "", "", Styles([])).axes[0].texts
    assert {text.get_size() for text in texts} == {7}
    assert "-0.00" not in {text.get_text() for text in texts}
    boxes = [text.get_window_extent() for text in texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_power_curves_plot_the_summary_and_mark_inflated_methods(run):
    plotted = pd.read_csv(run.folder / "figures/power.csv")
    assert list(plotted["value"]) == list(run.summary["value"][run.summary["metric"] == "power"])
    assert set(plotted["method"][plotted["inflated"]]) == {"ivw"}


def test_the_page_is_whole_and_runs_nothing_in_chromium(run, tmp_path):
    page = rendered(run.folder / "report.html", tmp_path)
    assert "<title>made-up</title>" in page
    assert "<td>&lt;b&gt;$x_1</td>" in page
    assert "<script" not in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', page)
    )
    assert page.count("<img") == 3
    for words in (
        "simkit run made-up",
        "_hidden (oracle)",
        "causation: paper",
        "p &lt; 5e-6, r² &lt; 0.01; median 80 instruments; GWAS of 20,000 and 20,000 people",
        "beta=0, r_g=0.1, replicate 1",
    ):
        assert words in page


def test_stale_figures_go_and_a_users_own_stay(tmp_path):
    write_report(mr_run(tmp_path, {"ivw": 0}, betas=[0]))
    (tmp_path / "figures/mine.png").write_text("mine")
    write_report(mr_run(tmp_path, {"ivw": 0}, betas=[0.2]))
    names = {path.stem for path in (tmp_path / "figures").glob("[!.]*")}
    assert names == {"estimates", "power", "mine"}


def test_the_area_under_a_precision_recall_curve_is_the_auprc(tmp_path):
    run = gene_run(tmp_path, {"m": 1}, settings=["a"])
    write_report(run)
    curve = pd.read_csv(tmp_path / "figures/precision-recall.csv")
    area = np.diff(curve["recall"], prepend=0) @ curve["precision"]
    assert area == pytest.approx(pd.read_csv(tmp_path / "figures/auprc.csv")["value"].item())
    assert area == pytest.approx(run.summary.set_index("metric").loc["auprc", "value"])


def test_loci_with_one_causal_gene_are_pooled_into_one_curve(tmp_path):
    case = CASES["two-replicates"]
    write_report(run_of(locus_rows(*case["replicates"]), tmp_path))
    curve = pd.read_csv(tmp_path / "figures/precision-recall.csv")
    assert np.diff(curve["recall"], prepend=0) @ curve["precision"] == pytest.approx(case["pooled"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fault", ["one replicate", "all failed", "no truth"])
def test_a_run_with_little_to_show_still_has_a_page(tmp_path, fault):
    rows = wald_rows("s", "m", 0.0, [0.1, 0.2], 1.0)
    results = {
        "one replicate": rows[:1],
        "all failed": failing(rows, slice(None)),
        "no truth": rows.assign(truth=np.nan),
    }[fault]
    write_report(run_of(results, tmp_path))
    page = (tmp_path / "report.html").read_text()
    assert ("<img" in page) == (fault == "one replicate")
    assert ("no luck" in page) == (fault == "all failed")


@pytest.mark.filterwarnings("error::UserWarning")
def test_nothing_is_clipped_with_many_settings_and_long_labels(tmp_path):
    labels = {f"a rather long label {'x' * 3 * i} {i}": 0 for i in range(25)}
    run = mr_run(tmp_path, labels, betas=(0, 0.1), r_gs=np.arange(7) / 10, replicates=5)
    drawn = dict(figures(run))
    assert {"qq", "estimates", "power", "map-type1_error", "map-power"} <= set(drawn)
    for name, figure in drawn.items():
        inked, paper = figure.get_tightbbox(), figure.bbox_inches.padded(0.01)
        assert paper.contains(inked.x0, inked.y0) and paper.contains(inked.x1, inked.y1), name


def test_no_two_methods_look_alike_and_the_papers_methods_keep_their_looks():
    labels = [*FIXED, *(f"new {i}" for i in range(25))]
    styles = Styles(MethodRecord(label=each, name=each, view="Instruments") for each in labels)
    assert len({tuple(style.values()) for style in styles.values()}) == len(labels)
    renamed = Styles([MethodRecord(label="MR-APSS", name="mr-apss", view="Instruments")])
    assert renamed["MR-APSS"] == styles["mr-apss"]
