"""Ctrl-C, SIGKILL, a full disk, a read-only cache and a second run, each for real."""

import multiprocessing
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

import simkit
from simkit.runner.study import load_study
from tests.runner.runs import (
    N_FITS,
    SIMKIT,
    alive,
    assert_same,
    finished,
    held_workers,
    missing,
    run,
    started,
    wait_for,
)


def test_ctrl_c_leaves_no_process_keeps_finished_fits_and_says_how_to_resume(
    unbroken, scenario, out, hold
):
    words = ["run", str(scenario), "--out", str(out), "--jobs", "2"]
    with started(*SIMKIT, *words) as process:
        workers = held_workers(scenario, 2, process)
        os.killpg(process.pid, signal.SIGINT)
        status, said = finished(process)
    assert status == 1
    assert f"to resume, run again:\n  {shlex.join(['simkit', *words])}" in said
    assert not any(map(alive, workers))
    assert 0 < missing(scenario, out) < N_FITS
    hold.unlink()
    assert_same(run(scenario, out), unbroken)


def test_two_runs_at_once_share_a_new_cache_and_a_folder(unbroken, scenario, out, tmp_path):
    command = *SIMKIT, "run", scenario, "--out", out, "--jobs", 1
    env = {"SIMKIT_CACHE": tmp_path / "cache"}
    with started(*command, env=env) as first, started(*command, env=env) as second:
        assert [finished(first)[0], finished(second)[0]] == [0, 0]
    assert_same(simkit.load(out), unbroken)
    assert (out / "report.html").is_file()


def test_a_read_only_cache_serves_what_it_holds_and_else_says_so(
    scenario, out, tmp_path, monkeypatch
):
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("setpriv is needed to hold root to a file's permissions")
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    cache = tmp_path / "cache"
    monkeypatch.setenv("SIMKIT_CACHE", str(cache))
    study = load_study(scenario)
    study.engine.prepare([study.settings[0].design], [])
    subprocess.run(["chmod", "-R", "a-w", cache], check=True)
    command = *bound, *SIMKIT, "run", scenario, "--out", out, "--shard", "1/8"
    with started(*command) as process:
        assert finished(process)[0] == 0
    with started(*command, "--set", "genotypes.maf=0.1") as process:
        status, said = finished(process)
    subprocess.run(["chmod", "-R", "u+w", cache], check=True)
    assert status == 1
    assert f"Permission denied: '{cache}" in said
    assert "SIMKIT_CACHE" in said


def test_a_disk_that_fills_up_stops_the_run_plainly(unbroken, scenario, out, tmp_path, hold):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = f"mount -t tmpfs -o size=2m disk {shlex.quote(str(disk))}"
    private = "unshare", "--map-root-user", "--mount", "sh", "-c"
    if (
        not shutil.which("unshare")
        or subprocess.run([*private, mount], capture_output=True).returncode
    ):
        pytest.skip("a small disk cannot be mounted here")
    script = f"""{mount} || exit
        (until ls held-* || ! [ -e hold ]; do sleep 0.02; done
         cat /dev/zero > disk/filler; rm hold) > /dev/null 2>&1 &
        {shlex.join(SIMKIT)} run tiny.yaml --out disk/out --jobs 1
        status=$?; rm -f hold; cp -r disk/out out; exit $status"""
    with started(*private, script, cwd=tmp_path) as process:
        status, said = finished(process)
    assert status == 1
    assert f"No space left on device: '{disk}" in said
    assert "Free some space" in said
    assert not list(out.rglob(".draft-*"))
    assert_same(run(scenario, out), unbroken)


def _run_to_be_killed(scenario, out, cache):
    from simkit.runner import supervisor

    os.environ["SIMKIT_CACHE"] = str(cache)
    # So that a run of a second writes as often as a long one does.
    supervisor.SAVE_EVERY_S = 0
    simkit.run(scenario, out=out, jobs=1, progress=False)


def _stage(out, cache):
    if not list(cache.glob("ld-scores/*/contents.json")):
        return "panel"
    if len(list(out.glob("store/fits/[0-9]*"))) < N_FITS:
        return "fits"
    return "done" if list(out.glob("store/published/[!.]*.json")) else "tables"


def _state(folder, pattern):
    with suppress(FileNotFoundError):
        return {path: path.stat().st_mtime_ns for path in folder.glob(pattern)}


def _kill(context, scenario, out, cache, stage, rng):
    """Start the run, and kill it a random while after it first writes in the stage."""
    watched, longest_s = {
        "panel": ((cache, "*/*/*"), 0.1),
        "fits": ((out, "store/fits/*"), 0.03),
        "tables": ((out, "*.*"), 2),
    }[stage]
    before = _state(*watched)
    process = context.Process(target=_run_to_be_killed, args=(scenario, out, cache))
    process.start()
    workers = []
    wait_for(
        lambda: _state(*watched) != before or not process.is_alive() or _passed(stage, out, cache),
        every_s=0.002,
    )
    with suppress(psutil.NoSuchProcess):
        workers = psutil.Process(process.pid).children()
    time.sleep(longest_s * rng.random() ** 3)
    # A batch system kills the workers too; by hand one kills only the run.
    for victim in [process, *(workers if rng.random() < 0.5 else [])]:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    process.join()
    wait_for(lambda: not any(map(alive, workers)))
    assert process.exitcode in (0, -signal.SIGKILL)


def _passed(stage, out, cache):
    return stage == "panel" and _stage(out, cache) != "panel"


@pytest.mark.slow
def test_a_run_that_is_killed_at_random_moments_resumes(unbroken, scenario, tmp_path):
    context, rng, hit = multiprocessing.get_context("forkserver"), random.Random(1), Counter()
    context.set_forkserver_preload([__name__, "simkit.figures.report"])
    stages = ["panel"] * 6 + ["fits"] * 5 + ["tables"] * 7
    for chain in range(10):
        out, cache = tmp_path / f"out{chain}", tmp_path / f"cache{chain}"
        for stage in stages:
            _kill(context, scenario, out, cache, stage, rng)
            hit[_stage(out, cache)] += 1
            with suppress(simkit.InputError):
                assert_same(simkit.load(out), unbroken)
        with started(*SIMKIT, "run", scenario, "--out", out, env={"SIMKIT_CACHE": cache}) as last:
            assert finished(last)[0] == 0
        assert_same(simkit.load(out), unbroken)
        assert (out / "report.html").read_text().rstrip().endswith("</html>")
        assert not list(out.glob(".draft-*"))
        counts = [hit[stage] for stage in set(stages)]
        if sum(counts) >= 50 and min(counts) >= 8:
            print(dict(hit), file=sys.stderr)
            return
    pytest.fail(f"too few kills hit their stage: {hit}")
