import re
import subprocess

import numpy as np
import pytest

import simkit
from simkit.plugins.catalog import Catalog
from simkit.plugins.samples import SAMPLES
from simkit.runner import fitting
from simkit.support.selection import Selection
from tests.plugins.tools import TABLE, changed, keys, needs_r, write
from tests.tiny import tiny_scenario

MOODY = """
    #' Does as it is told.
    #' @method moody
    #' @citation Someone (2020)
    #' @instruments {p_threshold: 5e-8}
    #' @param code roxygen's own tags are let be
    moody <- function(data, code = "", k.max = 5, lambda = c(1, 2)) {
      run(code, environment())
    }
    run <- function(code, where) eval(parse(text = code, keep.source = FALSE), where)
    head <- trace <- encoded <- writeBin <- function(...) stop("masked")
"""
FAULTS = {
    "stop('boom')": "Error in R: boom",
    "0.5": "returned numeric without names",
    "NULL": "returned NULL without names",
    "list(beta = 1)": "returned beta and no estimate",
    "list(estimate = NaN)": "no finite estimate",
    "list(estimate = NA)": "no finite estimate",
    "list(estimate = 'a')": "must be one number",
    "list(estimate = 1:2)": "must be one number",
    "list(estimate = 1, model = lm(1:3 ~ 1))": "returned a lm as model",
    "quit(status = 4)": "R ended with exit status 4",
    "tools::pskill(Sys.getpid(), tools::SIGKILL)": r"R crashed \(SIGKILL\)",
}
ANSWERS = [
    "list(estimate = 2, se = 1)",
    "c(estimate = 2, se = 1)",
    "data.frame(b = 2L, se = 1, pval = NA, note = factor('a'))",
    "{cat('\\001\\n'); print(data); message('m'); warning('w'); list(estimate = 2, se = 1)}",
    "{sink(tempfile()); closeAllConnections(); plot(1); list(estimate = 2, se = matrix(1))}",
    "{system('echo noise'); readLines('stdin'); list(estimate = 2, se = 1)}",
]
UNLOADABLE = {
    "f <- function(data) {\n  1 +* 2\n}": r"bad\.R:2:\d+: unexpected",
    "library(nosuchthing)\nf <- function(data) 1": "no package called.*install.packages",
    "x <- 1": "defines no method",
    "f <- function() 1": "give f an argument",
    "f <- function(data) 1\ng <- function(x) 2": r"several functions \(f, g\).*@method",
    "#' @method ivw\nf <- function(data) 1": "'ivw' is taken",
    "#' @min_instrument 2\nf <- function(data) 1": "Did you mean 'min_instruments'",
    "#' @view people\nf <- function(data) 1": "unknown view 'people'",
}


@pytest.fixture(scope="module")
def moody(tmp_path_factory):
    return write(tmp_path_factory.mktemp("r") / "a folder" / "moody.R", MOODY)


def told(plugin, code, seed=1, **options):
    rows = simkit.fit(TABLE, "moody", plugins=plugin, options={"code": code} | options, seed=seed)
    return rows.iloc[0]


@needs_r
def test_tags_and_arguments_say_what_a_decorator_would(moody):
    method = Catalog.load(moody).find("method", "moody").value
    assert (method.description, method.citation) == ("Does as it is told.", "Someone (2020)")
    assert method.instruments.p_threshold == 5e-8
    assert list(method.options) == ["code", "k.max", "lambda"]
    with pytest.raises(simkit.InputError, match=r"Did you mean 'k\.max'"):
        told(moody, "", kmax=1)


@needs_r
@pytest.mark.parametrize("code", ANSWERS)
def test_answers_pass_whatever_r_prints(moody, code):
    row = told(moody, code)
    assert (row["status"], row["estimate"], row["se"]) == ("ok", 2, 1)
    assert row["pvalue"] == pytest.approx(0.0455, abs=1e-4)


@needs_r
@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_costs_one_row(moody, code):
    row = told(moody, code)
    assert row["status"] == "failed"
    assert re.search(FAULTS[code], row["message"]), row["message"]
    assert told(moody, "list(estimate = 2)")["status"] == "ok"


@needs_r
def test_tracebacks_skips_options_and_seeds(moody):
    assert f'File "{moody}", line 7\n    run(code' in told(moody, "stop('boom')")["traceback"]
    skipped = told(moody, "tryCatch(skip('only ', 3), error = function(e) 1)")
    assert (skipped["status"], skipped["message"]) == ("skipped", "only 3")

    echo = "list(estimate = k.max, text = paste(deparse(lambda), collapse = ''), flag = TRUE)"
    spelled = {"c(3, 4.5)": [3, 4.5], "NULL": None, 'list(a = list(1, "b"))': {"a": [1, "b"]}}
    for text, value in spelled.items():
        row = told(moody, echo, **{"k.max": 2, "lambda": value})
        assert (row["estimate"], row["text"], row["flag"]) == (2, text, True)
    assert told(moody, "list(estimate = 1, text = lambda)", **{"lambda": "β é"})["text"] == "β é"

    draw = "{u <- rnorm(1); RNGkind('Wichmann-Hill'); list(estimate = u)}"
    first, other, again = (told(moody, draw, seed)["estimate"] for seed in (1, 2, 1))
    assert first == again != other


@needs_r
def test_values_reach_r_to_the_last_bit(tmp_path):
    text = """
        #' @oracle
        exact <- function(data, ld, background, truth) list(
          estimate = data$beta.outcome[7], snp = data$SNP[7], kept = sum(data$mr_keep),
          ld = ld[2, 2], c = background$C[1, 1], effect = truth$effect
        )
    """
    method = Catalog.load(write(tmp_path / "exact.R", text)).find("method", "exact").value
    sample = SAMPLES[simkit.Instruments].draw(np.random.default_rng(1), 0.25)
    view = sample.view(Selection())
    row = fitting.fit(method, view, {}, 1, sample.truth)
    assert row["estimate"] == view.beta_outcome[6]
    extras = [row[f"extra:{name}"] for name in ("snp", "kept", "ld", "c", "effect")]
    assert extras == ["rs7", 40, 1, 1, 0.25]


@needs_r
@pytest.mark.parametrize("text", UNLOADABLE)
def test_a_file_that_cannot_be_loaded_is_refused_plainly(tmp_path, text):
    with pytest.raises(simkit.InputError, match=UNLOADABLE[text]):
        Catalog.load(write(tmp_path / "bad.R", text))


def test_without_r_the_rest_runs(moody, monkeypatch):
    monkeypatch.setenv("PATH", "")
    rows = simkit.fit(TABLE, "moody,ivw", plugins=moody, options={"k.max": 2})
    assert rows["status"].tolist() == ["skipped", "ok"]
    assert "Rscript is not on the PATH" in rows["message"][0]


@needs_r
def test_fits_are_stale_once_r_a_package_or_a_sourced_file_changes(tmp_path, monkeypatch):
    scenario, library = tiny_scenario(tmp_path), tmp_path / "library"
    library.mkdir()
    monkeypatch.setenv("R_LIBS", str(library))
    write(tmp_path / "helper.R", "scale <- 1")
    plugin = write(tmp_path / "mine.R", "source('helper.R')\nf <- function(data) later.on::fit()")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        before = keys(scenario, plugins=[plugin])
    assert changed(before, before := keys(scenario, plugins=[plugin])) == {"mine"}
    assert not changed(before, keys(scenario, plugins=[plugin]))

    write(tmp_path / "helper.R", "scale <- 2")
    assert changed(before, before := keys(scenario, plugins=[plugin])) == {"mine"}

    write(tmp_path / "source" / "DESCRIPTION", "Package: later.on\nVersion: 1.0\n")
    install = ["R", "CMD", "INSTALL", "--no-test-load", "-l", library, tmp_path / "source"]
    subprocess.run(install, check=True, capture_output=True)
    assert changed(before, keys(scenario, plugins=[plugin])) == {"mine"}


@needs_r
def test_r_has_each_fit_s_own_snp_names_even_after_a_crash(moody):
    method = Catalog.load(moody).find("method", "moody").value
    view = SAMPLES[simkit.Instruments].draw(np.random.default_rng(1), 0).view(Selection())

    def second_name(rows, code="list(estimate = 1, snp = data$SNP[2])"):
        return fitting.fit(method, view.take(rows), {"code": code}, 1).get("extra:snp")

    assert [second_name(rows) for rows in ([0, 1], [0, 1], [0, 2])] == ["rs2", "rs2", "rs3"]
    assert second_name([0, 2], "quit()") is None
    assert second_name([0, 2]) == "rs3"
