"""Whole commands by the wall clock, on two workers. The machine should be otherwise idle."""

import tempfile
from statistics import median

from benchmarks.harness import Timing, simkit_usage


def wall(*arguments, **options):
    return simkit_usage(*arguments, **options).wall


def measure():
    yield Timing("`simkit --help`", "", median(wall("--help") for _ in range(5)))
    with tempfile.TemporaryDirectory() as scratch:
        cache = f"{scratch}/cache"

        def quickstart(out):
            return wall("run", "quickstart", "--jobs", 2, "--out", f"{scratch}/{out}", cache=cache)

        yield Timing("Quickstart, building its panel", "600 fits", quickstart("first"))
        yield Timing("Quickstart, warm", "600 fits", median(map(quickstart, "abc")))
        yield Timing("Quickstart, nothing to do", "", median(map(quickstart, "aaa")))

        for group, title in (("mr-apss", "S1 to S12"), ("cammel", "CaMMEL's two figures")):
            command = "figures", group, "--jobs", 2, "--out", f"{scratch}/{group}"
            cold = simkit_usage(*command, cache=f"{scratch}/{group}-cache", memory=True)
            note = f"{cold.cpu:.0f} CPU s; {cold.total_gb:.1f} GB in all"
            yield Timing(
                f"{title}, from an empty cache", "default replicates", cold.wall, note=note
            )
            yield Timing(f"{title}, redrawn", "", wall(*command, cache=f"{scratch}/{group}-cache"))

        # The second is the size of the published run.
        for count in (128, 500):
            study = "run", "fig-s1-null", "--replicates", count, "--jobs"
            one, two = (
                wall(*study, n, "--out", f"{scratch}/{count}-{n}", cache=f"{scratch}/mr-apss-cache")
                for n in (1, 2)
            )
            size = f"{3 * count:,} replicates"
            yield Timing("`fig-s1-null` on two workers", size, two, "one worker", one)
