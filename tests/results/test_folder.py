import errno
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import simkit
from simkit.results.folder import store_of, write_run
from simkit.scoring.summary import summarise

# Users keep their runs. This folder is never written again: a new format gets a new one beside it.
FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "run")


def test_a_run_of_format_1_opens_and_can_be_scored():
    run = simkit.load(FORMAT_1)
    assert run.manifest.format_version == 1
    assert [setting.name for setting in run.manifest.settings] == ["beta=0", "beta=0.2"]
    assert run.results["status"].value_counts().to_dict() == {"ok": 12, "skipped": 6}
    written = pd.read_csv(FORMAT_1 / "results.csv")
    pd.testing.assert_series_equal(run.results["estimate"], written["estimate"], rtol=1e-12)
    for summary in run.summary, summarise(run.results, run.manifest):
        [bias] = summary.query("beta == 0.2 and method == 'ivw' and metric == 'bias'")["value"]
        estimates = written.query("beta == 0.2 and method == 'ivw'")["estimate"]
        assert bias == pytest.approx(estimates.mean() - 0.2)


def test_a_later_format_is_neither_opened_nor_written_over(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    for use in simkit.load, store_of:
        with pytest.raises(simkit.InputError, match=r"format version 99.*Upgrade"):
            use(folder)


@pytest.mark.parametrize("name", ["manifest.json", "results.parquet", "summary.parquet"])
def test_a_file_that_is_cut_short_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(simkit.InputError, match=f"{name} is missing or damaged"):
        simkit.load(folder)


def test_a_write_that_fails_leaves_the_earlier_run_whole(folder, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "full")

    before = {path: path.read_bytes() for path in folder.iterdir()}
    run = simkit.load(folder)
    monkeypatch.setattr("simkit.results.folder.write_csv", full)
    with pytest.raises(OSError, match="No space left"):
        write_run(replace(run, results=run.results[:1]))
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_finished_run_without_its_store_can_be_run_again(folder):
    assert store_of(folder) == folder / "store"


@pytest.mark.parametrize("held", ["thesis.tex", "manifest.json", "store/mine.txt", ".hidden"])
def test_a_folder_that_holds_something_else_is_refused(tmp_path, held):
    (tmp_path / "store").mkdir()
    (tmp_path / held).write_text("{}")
    for out in tmp_path, tmp_path / held, tmp_path / held / "below":
        with pytest.raises(simkit.InputError, match="new or empty folder"):
            store_of(out)


def test_a_mistyped_folder_is_not_called_damaged(tmp_path):
    with pytest.raises(simkit.InputError, match="typo is not a folder"):
        simkit.load(tmp_path / "typo")
