"""What a plugin costs: the bridge to R, the checks, and adding a method to a finished run."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import simkit
from benchmarks.harness import Timing, cpu_now
from simkit.plugins.catalog import Catalog
from simkit.runner import fitting

EXAMPLES = Path(__file__).parents[1] / "examples"
SCENARIO = "fig-s1-null"
METHODS = "mr-apss,ivw,divw,raps,egger,weighted-median,tsls,tsht"
IDLE = "#' @view {view}\nidle <- function(data) list(estimate = 1, se = 1)\n"


def measure() -> Iterator[Timing]:
    with TemporaryDirectory() as folder:
        if shutil.which("Rscript"):
            yield from bridge(Path(folder))
        yield Timing(
            "check-method", "pivw", _command("check-method", EXAMPLES / "penalised_ivw.py")
        )
        yield from adding(Path(folder) / "run")


def bridge(folder: Path) -> Iterator[Timing]:
    """A fit that does nothing in R, on a replicate of the paper's scale."""
    few, many = (simkit.simulate(SCENARIO, method=name) for name in ("ivw", "mr-apss"))
    for view in (few.instruments, many.instruments, few.individuals, few.genome_wide):
        kind = type(view).__name__
        (folder / "idle.R").write_text(IDLE.format(view=kind))
        method = Catalog.load(folder / "idle.R").find("method", "idle").value
        fit = partial(fitting.fit, method, view, {}, 1)
        assert all(fit()["status"] == "ok" for _ in range(3))
        r = psutil.Process(method.function.session.process.pid)
        start = time.process_time() + sum(r.cpu_times()[:2])
        for _ in range(100):
            fit()
        seconds = (time.process_time() + sum(r.cpu_times()[:2]) - start) / 100
        size = view.dosages.shape if kind == "Individuals" else len(view)
        yield Timing("R bridge, both ends", f"{kind}, {size}", seconds)


def adding(out: Path) -> Iterator[Timing]:
    run = partial(_command, "run", SCENARIO, "--jobs", "1", "--out", out, "--methods")
    yield Timing("first run", SCENARIO, run(METHODS))
    replicates = len(simkit.load(out).results.groupby(["setting", "replicate"]))
    size = sum(path.stat().st_size for path in (out / "store").rglob("*") if path.is_file())
    yield Timing(
        "no change", SCENARIO, run(METHODS), note=f"store: {size / replicates / 1e3:.0f} kB each"
    )
    methods, plugins = METHODS, []
    for name, file in {"pivw": "penalised_ivw.py", "lmrob": "lmrob.R"}.items():
        plugins += ["--plugin", EXAMPLES / file]
        methods += f",{name}"
        seconds = run(methods, *plugins)
        own = simkit.load(out).results.query("method == @name")["seconds"].sum()
        yield Timing(f"add {name}", f"{replicates} replicates", seconds, note=f"fits: {own:.2f} s")


def _command(*words: object) -> float:
    start = cpu_now()
    line = [sys.executable, "-P", "-m", "simkit", *map(str, words)]
    subprocess.run(line, check=True, capture_output=True)
    return cpu_now() - start
