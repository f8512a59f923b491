"""Planning, collecting and reporting a run of a million fits, which are made up for the purpose."""

import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Timing, cpu_now
from simkit.figures.report import write_report
from simkit.results.folder import STORE, claim, load, write_run
from simkit.results.store import FitStore
from simkit.runner.collect import collect, manifest_of
from simkit.runner.plan import Shard, plan
from simkit.runner.study import Study, load_study

SCENARIO = {
    "design": "mr-apss",
    "genotypes": {"name": "small", "people": 1000},
    "parameters": {"n_exposure": 500, "n_outcome": 500, "n_overlap": 0},
    "replicates": 10_000,
    "grid": {"beta": [0, 0.05, 0.1, 0.15, 0.2], "r_g": [0, 0.2]},
    "methods": "ivw ivw-random egger divw raps weighted-median weighted-mode mr-apss tsls liml",
}
FACTS = ["mean_f", "instruments_r2", "h2_exposure_realised", "h2_outcome_realised"]
FITS_IN_A_FILE = 2_000


def fill(study: Study, store: FitStore) -> None:
    rng = np.random.default_rng(1)
    for setting in study.settings:
        truth = setting.design.beta
        for entry in study.entries:
            same = {"key": setting.fit_key(entry), "status": "ok", "message": "", "truth": truth}
            names = ["pvalue", "seconds", *FACTS, f"extra:{entry.label}"]
            fits = [
                same
                | dict(zip(names, rng.random(len(names)).tolist(), strict=True))
                | {"replicate": replicate, "seed": replicate, "n_instruments": 60}
                | {"estimate": at, "se": 0.05, "ci_lower": at - 0.1, "ci_upper": at + 0.1}
                for replicate, at in enumerate(rng.normal(truth, 0.05, setting.replicates))
            ]
            for start in range(0, len(fits), FITS_IN_A_FILE):
                store.add(fits[start : start + FITS_IN_A_FILE])


def measure() -> Iterator[Timing]:
    study = load_study(SCENARIO)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        claim(out / STORE)
        manifest, store, made = manifest_of(study, out), FitStore(out / STORE), []
        steps = {
            "Make up the fits and store them": lambda: fill(study, store),
            "Find that nothing is left to do": lambda: plan([study], store, Shard()),
            "Collect and summarise": lambda: made.append(collect(study, store, manifest, out)),
            "Write Parquet and CSV": lambda: write_run(made[0]),
            "Draw the figures and the report": lambda: write_report(made[0]),
            "Open with simkit.load": lambda: load(out),
        }
        for task, step in steps.items():
            start = cpu_now()
            step()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            yield Timing(task, "1,000,000 fits", cpu_now() - start, note=f"peak {peak:.1f} GB")
