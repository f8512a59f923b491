"""Tables of instruments for the tests: the reference cases, and random ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.methods.contract import builtin_methods
from simkit.views import Instruments

NAMES = [
    name
    for name, method in builtin_methods().items()
    if method.function.__module__.startswith("simkit.methods.instruments.")
]
REFERENCE = Path(__file__).parents[2] / "reference" / "instruments"
SIMULATED = sorted(path.stem for path in REFERENCE.glob("*.tsv"))
REAL = {
    "bmi-sbp": "bmi-sbp/instruments.tsv",
    "bmi-t2d": "bmi-t2d/instruments.tsv",
    **{f"{lipid}-chd": f"lipid-chd/{lipid}-chd.tsv" for lipid in ("hdlc", "ldlc", "trig")},
}


def view(x, y, sx, sy, **more):
    x, y, sx, sy = (np.array(column, dtype=float) for column in np.broadcast_arrays(x, y, sx, sy))
    return Instruments(beta_exposure=x, beta_outcome=y, se_exposure=sx, se_outcome=sy, **more)


def columns(data):
    return data.beta_exposure, data.beta_outcome, data.se_exposure, data.se_outcome


def read_case(name, path):
    """The view of a reference table, and what the authors' packages give for it."""
    table = pd.read_csv(path, sep="\t")
    if name == "bmi-t2d":
        table = table[table["pval.exposure"] <= 5e-8]
    effects = table[["beta.exposure", "beta.outcome", "se.exposure", "se.outcome"]].to_numpy().T
    data = view(*effects, pvalue_selection=table["pval.exposure"].to_numpy())
    return data, json.loads((path.parent / "expected.json").read_text())[name]


def random_table(seed, m, *, z=8.0, beta=0.2, invalid=0.3, n=50_000):
    """Instruments of typical strength `z`, of which a share `invalid` have direct effects."""
    rng = np.random.default_rng(seed)
    sx, sy = rng.uniform(0.6, 1.6, (2, m)) / np.sqrt(n)
    effect = z * sx * rng.lognormal(0, 0.3, m) * rng.choice([-1, 1], m)
    direct = (rng.random(m) < invalid) * rng.normal(0, 4 * sy)
    return view(rng.normal(effect, sx), rng.normal(beta * effect + direct, sy), sx, sy)


def fit(name, data, seed=1, **options):
    method = builtin_methods()[name]
    if "rng" in method.keywords:
        # Not the stream of `random_table`: a redraw could cancel its noise exactly.
        options["rng"] = np.random.default_rng([seed, 1])
    return method(data, **options)
