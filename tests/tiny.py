"""Throwaway panels and studies that take milliseconds."""

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import MISSING, numbered_people, write_fileset
from simkit.support.yaml_files import write_yaml


def tiny_calls(n_people, n_snps, *, missing=0.0, seed=0):
    """SNPs × people. A haplotype tends to repeat its last allele, so neighbours are in LD."""
    rng = np.random.default_rng(seed)
    latent = rng.standard_normal((n_snps, 2, n_people))
    for snp, carry in enumerate(rng.choice([0, 0.7, 0.97], n_snps - 1, p=[0.15, 0.35, 0.5]), 1):
        latent[snp] = carry * latent[snp - 1] + np.sqrt(1 - carry**2) * latent[snp]
    calls = (latent > rng.uniform(-1, 1, (n_snps, 1, 1))).sum(axis=1).astype(np.int8)
    calls[rng.random(calls.shape) < missing] = MISSING
    return calls


def write_calls(prefix, calls, **columns):
    """A fileset of these calls, 20 kb apart unless `columns` say otherwise."""
    number = np.arange(1, len(calls) + 1)
    variants = {"chromosome": "1", "snp": [f"rs{n}" for n in number], "cm": 0.0}
    variants |= {"position": 20_000 * number, "allele_1": "A", "allele_2": "G"} | columns
    write_fileset(prefix, pd.DataFrame(variants), numbered_people(calls.shape[1]), [calls])
    return prefix


def tiny_fileset(folder, n_people=1500, n_snps=1500, **options):
    return write_calls(folder / "tiny", tiny_calls(n_people, n_snps, **options))


def tiny_scenario(folder, **keys):
    """Write a panel and a scenario with some 15 instruments a replicate, and give its path."""
    scenario = {
        "design": "mr-apss",
        "genotypes": str(tiny_fileset(folder)),
        "replicates": 4,
        "instruments": {"p_threshold": 1e-3},
        "methods": ["ivw", "egger"],
    } | keys
    if scenario["design"] == "mr-apss":
        sizes = {"n_exposure": 1000, "n_outcome": 1000, "n_overlap": 500, "n_foreground": 30}
        scenario["parameters"] = sizes | keys.get("parameters", {})
    write_yaml(scenario, folder / "tiny.yaml")
    return folder / "tiny.yaml"
