"""Runs at the paper's scale, and at ten times its people, SNPs or replicates.

This writes some 15 GB to the temporary folder.
"""

import shutil

from benchmarks.harness import Timing, empty_cache, simkit_usage
from simkit.genotypes.sources import open_panel
from simkit.scenario.genotypes import Genotypes
from simkit.support.yaml_files import write_yaml

METHODS = ["ivw", "egger", "raps", "weighted-median", "mr-apss", "cause"]


def ten_copies(panel, folder):
    """Ten filesets of the same genotypes, on chromosomes of their own."""
    for copy in range(10):
        variants = panel.variants
        renamed = variants.assign(
            chromosome=variants["chromosome"].astype(int) + 2 * copy,
            snp=variants["snp"] + f"-{copy}",
        )
        renamed.to_csv(folder / f"copy{copy}.bim", sep="\t", header=False, index=False)
        (folder / f"copy{copy}.bed").symlink_to(panel.files[0])
        (folder / f"copy{copy}.fam").symlink_to(panel.files[2])
    return str(folder / "copy{chr}")


def measure():
    with empty_cache() as scratch:
        yield from _measure(scratch)


def _measure(scratch):
    panel = open_panel(Genotypes(name="biobank"))
    people = {
        "genotypes": {"name": "biobank", "people": 300_000},
        "parameters": {"n_exposure": 200_000, "n_outcome": 200_000, "n_overlap": 100_000},
    }
    on_people = {"methods": [*METHODS, "tsls"]}
    studies = {
        "The paper's scale": {},
        "10 × the replicates": {"replicates": 640},
        "10 × the people": people,
        "10 × the SNPs": {"genotypes": {"path": ten_copies(panel, scratch), "people": 30_000}},
        "The paper's scale, with tsls": on_people,
        "10 × the people, with tsls": people | on_people,
    }
    for title, changes in studies.items():
        scenario = {"design": "mr-apss", "replicates": 64, "methods": METHODS} | changes
        write_yaml(scenario, scratch / "study.yaml")
        run = "run", scratch / "study.yaml", "--jobs", 2, "--out", scratch / "out"
        first = simkit_usage(*run, "--replicates", 1, memory=True)
        shutil.rmtree(scratch / "out")
        usage = simkit_usage(*run, memory=True)
        shutil.rmtree(scratch / "out")
        note = (
            f"{usage.private_gb:.1f} GB, or {usage.total_gb:.1f} with mapped files; a first run "
            f"of 1 replicate {first.cpu:.0f} s and {first.private_gb:.1f} GB"
        )
        yield Timing(title, f"{scenario['replicates']} replicates", usage.cpu, note=note)
