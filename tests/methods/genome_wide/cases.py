"""The reference cases as views, and data drawn straight from the methods' own models."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

from simkit.views import Background, GenomeWide, Instruments

FOLDER = Path(__file__).parents[2] / "reference" / "genome-wide"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
GENOME_WIDE = ["gw-apss-causal", "gw-cause-null"]


def effects_of(table):
    names = "beta.exposure", "se.exposure", "beta.outcome", "se.outcome"
    return {name.replace(".", "_"): table[name].to_numpy() for name in names}


def instruments_from(path, matrices):
    table = pd.read_csv(path, sep="\t")
    return Instruments(
        **effects_of(table),
        ld_score=table["L2"].to_numpy(),
        adjusted_threshold=table["Threshold"][0],
        find_background=lambda: Background(matrices["C"], matrices["Omega"]),
    )


def genome_wide(z, n, ld_score, chosen, **selection):
    """A view of z-scores, whose instruments are the rows `chosen`."""
    n = [np.broadcast_to(size, len(ld_score)).astype(float) for size in n]

    def find_instruments(_):
        columns = {name: column[chosen] for name, column in view.columns.items()}
        return Instruments(**columns, **selection, find_background=lambda: view.background)

    view = GenomeWide(
        beta_exposure=z[0] * n[0] ** -0.5,
        se_exposure=n[0] ** -0.5,
        beta_outcome=z[1] * n[1] ** -0.5,
        se_outcome=n[1] ** -0.5,
        n_exposure=n[0],
        n_outcome=n[1],
        ld_score=ld_score,
        find_instruments=find_instruments,
    )
    return view


@cache
def table_of(case):
    return pd.read_csv(FOLDER / f"{case}.tsv.gz", sep="\t")


def reference(case, clump="clump.apss", n=(20_000, 20_000)):
    table = table_of(case)
    z = table["z.exposure"].to_numpy(), table["z.outcome"].to_numpy()
    threshold = EXPECTED[case]["inputs"]["threshold"]
    chosen = table[clump].to_numpy() == 1
    return genome_wide(z, n, table["L2"].to_numpy(), chosen, adjusted_threshold=threshold)


def simulated(
    seed, *, snps=20_000, n=20_000, beta=0.2, h2=0.3, foreground=0.1, share=0.02, p_threshold=5e-4
):
    """Independent SNPs under MR-APSS's model, and its true background. `n` may vary by SNP."""
    rng = np.random.default_rng(seed)
    ld_score = 1 + rng.gamma(2, 2, snps)
    truth = Background([[1.1, 0.1], [0.1, 1.0]], np.array([[1, 0.2], [0.2, 1]]) * h2 / snps)
    gamma, alpha = rng.normal(size=(2, snps)) * (rng.random(snps) < share)
    strong = np.array([gamma, beta * gamma + 0.3 * alpha]) * np.sqrt(foreground / share / snps)
    polygenic = np.linalg.cholesky(truth.Omega) @ rng.normal(size=(2, snps))
    noise = np.linalg.cholesky(truth.C) @ rng.normal(size=(2, snps))
    n = np.broadcast_to(n, (2, snps))
    z = np.sqrt(n * ld_score) * (strong + polygenic) + noise
    chosen = 2 * ndtr(-np.abs(z[0])) <= p_threshold
    return genome_wide(z, n, ld_score, chosen, p_threshold=p_threshold), truth
