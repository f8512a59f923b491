"""Runs made up from known distributions, with no simulation behind them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

from simkit.results.manifest import Manifest, MethodRecord, SettingRecord
from simkit.results.run import Run
from simkit.scoring.summary import summarise

CASES = json.loads((Path(__file__).parents[1] / "reference/mediation/auprc.json").read_text())
SELECTION = {"p_threshold": 5e-6, "r2": 0.01, "window_kb": 1000}


def wald_rows(setting, method, truth, estimate, se, **columns):
    """The rows of a method whose test and interval are the normal ones."""
    estimate = np.asarray(estimate, float)
    rows = {
        "setting": setting,
        "replicate": np.arange(len(estimate)),
        "method": method,
        "truth": truth,
        "estimate": estimate,
        "se": se,
        "pvalue": 2 * norm.sf(abs(estimate) / se),
        "ci_lower": estimate - 1.959964 * se,
        "ci_upper": estimate + 1.959964 * se,
        "n_instruments": 80,
        "status": "ok",
        "message": "",
        "seconds": 0.001,
    }
    return pd.DataFrame(rows | columns)


def locus_rows(*cases):
    parts = [
        wald_rows("s", "m", case["beta"], case["estimate"], 1.0, score=case["score"]).assign(
            gene=lambda rows: rows["replicate"].astype(str), replicate=replicate
        )
        for replicate, case in enumerate(cases)
    ]
    return pd.concat(parts, ignore_index=True)


def failing(rows, which, message="no luck"):
    rows = rows.copy()
    answers = ["estimate", "se", "pvalue", "ci_lower", "ci_upper", "score"]
    rows.loc[which, [name for name in answers if name in rows]] = np.nan
    rows.loc[which, ["status", "message"]] = ["failed", message]
    return rows


def manifest_of(results, parameters=None, nulls=None, **declared):
    """`declared` maps a field of a method's record to its value for some labels."""
    parameters = parameters or {name: {} for name in results["setting"].unique()}
    methods = [
        MethodRecord(
            **{"label": label, "name": label, "view": "Instruments", "instruments": SELECTION}
            | {field: values[label] for field, values in declared.items() if label in values}
        )
        for label in results["method"].unique()
    ]
    table = pd.DataFrame(parameters.values())
    return Manifest(
        name="made-up",
        design="mr-apss",
        replicates=results["replicate"].nunique(),
        varied=[name for name in table if table[name].map(repr).nunique() > 1],
        settings=[
            SettingRecord(name=name, parameters=values, null=(nulls or {}).get(name))
            for name, values in parameters.items()
        ],
        methods=methods,
        panel={"name": "biobank", "people": 40_000, "snps": 47_049},
        scenario={"design": "mr-apss", "methods": [method.label for method in methods]},
        command="simkit run made-up",
    )


def run_of(results, folder, *args, **declared):
    manifest = manifest_of(results, *args, **declared)
    return Run(folder, manifest, results, summarise(results, manifest))


def mr_run(folder, biases, *, betas=(0, 0.1, 0.2), r_gs=(0.1,), replicates=50, se=0.05):
    """Each method's estimates are normal, about the truth plus its bias."""
    rng = np.random.default_rng(1)
    parameters = {
        f"beta={beta}, r_g={r_g}": {"beta": beta, "r_g": r_g, "causation": "paper"}
        for r_g in r_gs
        for beta in betas
    }
    parts = [
        wald_rows(
            name,
            label,
            values["beta"],
            rng.normal(values["beta"] + bias, se, replicates),
            se,
            beta=values["beta"],
            r_g=values["r_g"],
            samplesize_exposure=20_000,
            samplesize_outcome=20_000,
        )
        for name, values in parameters.items()
        for label, bias in biases.items()
    ]
    nulls = {
        n: f"beta=0, r_g={v['r_g']}" for n, v in parameters.items() if v["beta"] and 0 in betas
    }
    return run_of(pd.concat(parts, ignore_index=True), folder, parameters, nulls)


def gene_run(folder, signals, *, settings=("a", "b"), replicates=30, genes=20, causal=3):
    """Each method sees the causal genes' effects with its own signal, in unit noise."""
    rng = np.random.default_rng(2)
    truth = np.tile(np.arange(genes) < causal, replicates) * 1.0
    layout = {
        "replicate": np.repeat(np.arange(replicates), genes),
        "gene": np.tile([f"g{gene}" for gene in range(genes)], replicates),
        "n_instruments": np.nan,
    }
    parts = []
    for setting in settings:
        for label, signal in signals.items():
            z = signal * truth + rng.normal(size=len(truth))
            parts.append(wald_rows(setting, label, truth, z, 1.0, score=abs(z), **layout))
    declared = {"estimand": "direction", "view": "Locus"}
    declared = {field: dict.fromkeys(signals, value) for field, value in declared.items()}
    return run_of(pd.concat(parts, ignore_index=True), folder, **declared)
