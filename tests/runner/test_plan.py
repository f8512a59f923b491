"""What a rerun computes, and that the tables do not depend on how the work was cut up."""

import os
import random
import shutil
import zipfile

import numpy as np
import pytest

import simkit
from simkit.results.store import FitStore
from simkit.runner.collect import manifest_of
from simkit.runner.plan import Shard, plan
from simkit.runner.study import load_study
from simkit.scenario.overrides import Overrides
from simkit.support.errors import RunError
from simkit.support.yaml_files import write_yaml
from simkit.tasks.run import publish
from tests.runner.runs import METHODS, N_FITS, assert_same, missing, run
from tests.tiny import tiny_scenario

N_CELLS = N_FITS // len(METHODS)


def test_every_combination_runs_once(unbroken):
    rows = unbroken.results
    assert len(rows) == N_FITS == len(rows.drop_duplicates(["beta", "replicate", "method"]))
    assert (rows["status"] == "ok").all()
    assert (rows["truth"] == rows["beta"]).all()
    assert rows["h2_exposure_realised"].between(0.2, 0.8).all()


def test_a_method_alters_neither_data_nor_options_and_shadows_no_module(unbroken):
    rows = unbroken.results.query("method == 'untidy'")
    assert (rows["n_seen"] == 1).all()
    assert (rows["sum_outcome"] != 0).all()
    assert rows["standard_queue"].all()
    assert rows["estimate"].nunique() == 4


def test_tables_depend_on_no_order_shard_or_number_of_workers(unbroken, scenario, out, monkeypatch):
    monkeypatch.chdir(scenario.parent)
    np.random.seed(3)  # noqa: NPY002
    random.seed(3)
    alone = run(scenario, out, shard=f"6/{N_CELLS}", methods=["untidy", "weighted-median"])
    assert alone.n_fits == 2
    assert not (out / "results.csv").exists()
    run(scenario, out, jobs=2, methods=METHODS[::-1])
    assert missing(scenario, out) == 0
    assert_same(run(scenario, out), unbroken)


@pytest.mark.parametrize(
    ("change", "n_missing"),
    [
        ({}, 0),
        ({"methods": METHODS[::-1]}, 0),
        ({"replicates": 2}, 0),
        ({"set": {"alpha": 0.01, "description": "other", "timeout_s": 5}}, 0),
        ({"methods": [{"name": "ivw", "label": "IVW"}]}, 0),
        ({"replicates": 5}, N_FITS // 4),
        ({"methods": [*METHODS, "egger"]}, N_CELLS),
        ({"set": {"beta": [0.2, 0.3, 0]}}, N_FITS // 2),
        ({"methods": ["ivw", {"name": "untidy", "seen": [1]}]}, N_CELLS),
        ({"set": {"seed": 2}}, N_FITS),
        ({"set": {"r_e": 0.31}}, N_FITS),
        ({"set": {"instruments.r2": 0.02}}, N_FITS),
        ({"set": {"genotypes.maf": 0.1}}, N_FITS),
    ],
)
def test_a_rerun_lacks_only_what_changed(scenario, done, change, n_missing):
    assert missing(scenario, done, **change) == n_missing


def test_editing_a_method_redoes_only_that_method(scenario, done):
    with scenario.with_name("queue.py").open("a") as file:
        file.write("# edited\n")
    assert missing(scenario, done) == N_CELLS


def test_changed_genotypes_are_noticed_whatever_their_size_and_date(scenario, done):
    bed = scenario.with_suffix(".bed")
    before, content = bed.stat(), bytearray(bed.read_bytes())
    content[100] ^= 0b11
    bed.write_bytes(content)
    os.utime(bed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert missing(scenario, done) == N_FITS


DESIGN = """
import simkit
from simkit.designs.contract import builtin_designs
from simkit.support.models import UserPath

@simkit.design("own")
class Own(builtin_designs()["mr-apss"]):
    table: UserPath
    other: UserPath
"""


@pytest.fixture
def own_design(tmp_path):
    (tmp_path / "own.py").write_text(DESIGN)
    sizes = {"n_exposure": 500, "n_outcome": 500, "n_overlap": 0, "n_foreground": 10}
    return tiny_scenario(
        tmp_path,
        design="own",
        genotypes="tiny",
        plugins=["own.py"],
        parameters=sizes | {"table": "a.tsv"},
        settings={"shared": None, "apart": {"table": "b.tsv", "h2": 0.3}},
        grid={"other": ["c.tsv", "d.tsv"], "beta": [0, 0.1]},
        methods=["mr-apss", {"name": "ivw", "instruments": {"r2": 0.1}}],
        instruments={"window_kb": 500},
    )


def fit_keys(study):
    return [setting.fit_key(entry) for setting in study.settings for entry in study.entries]


def test_editing_a_design_makes_all_stale(own_design):
    before = fit_keys(load_study(own_design))
    own_design.with_name("own.py").write_text(DESIGN + "# edited\n")
    assert not set(before) & set(fit_keys(load_study(own_design)))


def test_the_resolved_scenario_asks_for_the_same_fits_from_another_folder(own_design, out):
    study = load_study(own_design, Overrides(set={"seed": 5, "r_g": 0.2}))
    write_yaml(manifest_of(study, out).scenario, out / "again.yaml")
    assert fit_keys(load_study(out / "again.yaml")) == fit_keys(study)


def test_the_resolved_scenario_gives_the_same_tables(unbroken, done, no_workers):
    assert_same(run(done / "resolved-scenario.yaml", done), unbroken)


def test_stored_fits_are_collected_with_no_panel(
    unbroken, scenario, done, tmp_path, monkeypatch, no_workers
):
    monkeypatch.setenv("SIMKIT_CACHE", str(tmp_path / "empty"))
    assert_same(run(scenario, done), unbroken)
    written = (done / "results.csv").stat().st_mtime_ns
    assert_same(run(scenario, done), unbroken)
    assert (done / "results.csv").stat().st_mtime_ns == written
    assert len(run(scenario, done, replicates=1, methods=["ivw"]).results) == 2
    assert not (tmp_path / "empty").exists()


def planned_fits(study, store, shard):
    tasks = [t for each in plan([study], FitStore(store), shard).tasks.values() for t in each]
    return [(key, task.cell.replicate) for task in tasks for key in task.fits]


@pytest.mark.parametrize("count", [1, 3, 14, 20])
def test_shards_share_out_the_fits_alike_whatever_is_stored(scenario, done, tmp_path, count):
    study = load_study(scenario, Overrides(replicates=7))
    shards = [Shard(number, count) for number in range(1, count + 1)]
    fresh = [planned_fits(study, tmp_path / "none", shard) for shard in shards]
    every = [fit for share in fresh for fit in share]
    assert len(every) == len(set(every)) == 2 * 7 * len(METHODS)
    for shard, share in zip(shards, fresh, strict=True):
        assert planned_fits(study, done / "store", shard) == [fit for fit in share if fit[1] >= 4]


def test_damaged_files_are_computed_again(unbroken, scenario, done, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMKIT_CACHE", str(tmp_path / "cache"))
    study = load_study(scenario)
    study.engine.describe()
    for path in [*done.rglob("*"), *(tmp_path / "cache").rglob("*.bed")]:
        if path.is_file():
            os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(simkit.InputError, match="missing or damaged"):
        simkit.load(done)
    assert missing(scenario, done) == N_FITS
    run(scenario, done)
    assert_same(simkit.load(done), unbroken)


def test_fits_that_vanish_before_they_are_collected_are_missed(scenario, done):
    shutil.rmtree(done / "store" / "fits")
    with pytest.raises(RunError, match=f"{N_FITS} fits have gone"):
        publish(load_study(scenario), FitStore(done / "store"), done, done)


def test_drafts_that_a_kill_left_are_swept_unless_they_may_have_a_writer(scenario, done):
    table, old, young = (
        done / place for place in (".draft-a.csv", "store/fits/.draft-b", "store/fits/.draft-c")
    )
    for draft in table, old, young:
        draft.touch()
    os.utime(old, (0, 0))
    run(scenario, done)
    assert list(done.rglob(".draft-*")) == [young]


def test_the_store_holds_no_pickle(unbroken):
    files = [path for path in (unbroken.folder / "store").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".parquet", ".zip", ".json", ".lock"}
    with zipfile.ZipFile(next(path for path in files if path.suffix == ".zip")) as kept:
        tables = [name for name in kept.namelist() if name != "record.json"]
        assert all(len(np.load(kept.open(name), allow_pickle=False)) for name in tables)
