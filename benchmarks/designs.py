"""A whole run of each design and engine, small and large, from the shell and from Python.

The baseline of each is its own first replicate: what start-up, the report and one batch cost.
Panels are built beforehand. `sumstats` times the design `gwas`.
"""

import shutil
from functools import partial

import numpy as np
import pandas as pd

import simkit
from benchmarks.harness import Timing, cpu_seconds, scratch_folder, simkit_usage
from simkit.genotypes.sources import open_panel
from simkit.scenario.genotypes import Genotypes
from simkit.support.yaml_files import write_yaml

MR = {"methods": ["ivw", "egger", "raps", "mr-apss"]}
FEW = {"n_exposure": 3_000, "n_outcome": 4_500, "n_overlap": 700}
MANY = {"n_exposure": 700_000, "n_outcome": 250_000, "n_overlap": 30_000}
BINARY = {"n_exposure": 9_000, "n_outcome": 7_000, "n_overlap": 0, "prevalence_outcome": 0.2}
LOCUS = {"design": "cammel", "methods": ["cammel-naive", "cammel-projection", "stwas", "otwas"]}


def studies(scratch):
    """Each one's title, size, scenario and replicates."""
    for design in ("mr-apss", "cause"):
        counts = {"n_exposure_snps": 900, "n_outcome_snps": 900} if design == "cause" else {}
        for engine, panel, parameters, replicates in (
            ("individual", "small", FEW | counts, 70),
            ("individual", "biobank", {"n_exposure": 27_000, "n_outcome": 23_000}, 230),
            ("summary", "small", FEW | counts, 70),
            ("summary", "genome", MANY, 12),
        ):
            keys = {"design": design, "engine": engine, "genotypes": panel}
            yield f"{design}, {engine}", panel, MR | keys | {"parameters": parameters}, replicates
    adjusted = BINARY | {"fst": 0.01, "stratification": 0.1, "n_pcs": 5}
    scenario = MR | {"design": "mr-apss", "parameters": adjusted}
    yield "mr-apss, stratified, binary, 5 PCs", "biobank", scenario, 100
    for n_genes, replicates in (30, 40), (250, 300):
        yield "cammel", f"{n_genes} genes", LOCUS | {"parameters": {"n_genes": n_genes}}, replicates
    for panel in ("small", "biobank"):
        yield "phenome", panel, MR | {"design": "phenome", "genotypes": panel}, None
        yield "cohort", f"{panel}, 12 traits", MR | _cohort(scratch, panel), None


def _cohort(scratch, name):
    panel, rng = open_panel(Genotypes(name=name)), np.random.default_rng(1)
    effects = rng.normal(0, 0.1, (12, panel.n_snps)) * (
        rng.random(panel.n_snps) < 50 / panel.n_snps
    )
    traits = panel.genetic_values(range(panel.n_people), effects)
    table = pd.DataFrame(traits.T + rng.normal(size=traits.T.shape)).add_prefix("trait")
    panel.people.rename(columns=str.upper).join(table).to_csv(scratch / "traits.csv", index=False)
    parameters = {"phenotypes": str(scratch / "traits.csv")}
    return {"design": "cohort", "genotypes": str(panel.prefix), "parameters": parameters}


def measure():
    with scratch_folder() as scratch:
        file, out = scratch / "study.yaml", scratch / "out"

        def shell():
            shutil.rmtree(out, ignore_errors=True)
            return simkit_usage("run", file, "--jobs", 1, "--out", out).cpu

        for title, size, scenario, replicates in studies(scratch):
            write_yaml(scenario | ({"replicates": 1} if replicates else {}), file)
            shell()
            baseline = f"; one replicate {shell():.1f} s" if replicates else ""
            write_yaml(scenario | ({"replicates": replicates} if replicates else {}), file)
            seconds = shell()
            shutil.rmtree(out)
            call = partial(simkit.run, file, out=out, jobs=1, progress=False)
            python = cpu_seconds(call, warm_up=False, budget=0)
            rerun = simkit_usage("run", file, "--jobs", 1, "--out", out).cpu
            count = simkit.load(out).results["replicate"].nunique()
            note = f"from Python {python:.1f} s; again {rerun:.1f} s{baseline}"
            yield Timing(title, f"{size}, {count} replicates", seconds, note=note)
