"""Scoring and reports, of a small run and of a million rows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Timing, cpu_seconds
from simkit.figures.report import write_report
from simkit.scoring.summary import summarise
from tests.scoring.tables import mr_run


def measure() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from tables(Path(scratch))


def tables(scratch: Path) -> Iterator[Timing]:
    small = mr_run(scratch / "small", dict.fromkeys("abcd", 0.0))
    large = mr_run(
        scratch / "large",
        {f"method {number}": number / 250 for number in range(25)},
        betas=(0, 0.05, 0.1, 0.15, 0.2),
        r_gs=np.arange(20) / 20,
        replicates=400,
    )
    for run in small, large:
        manifest, quick = run.manifest, run is small
        size = f"{len(run.results):,} rows, {len(manifest.settings)} settings"
        scoring = cpu_seconds(lambda run=run: summarise(run.results, run.manifest), warm_up=quick)
        yield Timing("All metrics", size, scoring)
        drawing = cpu_seconds(lambda run=run: write_report(run), warm_up=quick)
        yield Timing("Figures and report.html", size, drawing)
