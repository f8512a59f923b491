"""The methods on instruments, each beside the fastest peer that computes the same estimator.

Peers that are not installed are left out: pymr-genetics, pytwosamplemr and genal-python in Python,
and mr.raps, MRMix, MRPRESSO, glmnet and robustbase in R. MRBENCHMARKING names a checkout of
YangLabHKUST/MRbenchmarking, which holds the peers of `lasso` and `conmix`.
"""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.harness import Timing, cpu_seconds, r_seconds
from simkit.methods.contract import builtin_methods
from simkit.views import Instruments
from tests.methods.instruments.tables import NAMES, REFERENCE, columns, random_table, read_case

CASES = "unequal-60", "correlated-400"
SIZES = 10, 100, 1000, 5000

Peer = tuple[str, float | None, str]
"""A peer's name, its CPU seconds, and a note."""


def own_seconds(name: str, data: Instruments, budget: float = 0.3) -> float:
    """One fit with its p-value and interval, helped by no work that another method has shared."""
    method = builtin_methods()[name]
    options = {"rng": np.random.default_rng(1)} if "rng" in method.keywords else {}

    def fit() -> object:
        data._shared.clear()
        result = method(data, **options)
        return result.pvalue, result.ci_lower, result.ci_upper

    return cpu_seconds(fit, budget=budget)


def fastest(*peers: Peer) -> Peer:
    return min(peers, key=lambda peer: peer[1] or np.inf)


def python_peers(data: Instruments) -> dict[str, Callable[[], Peer]]:
    x, y, sx, sy = map(np.array, columns(data))
    n = int(min(np.median(sx**-2), np.median(sy**-2)))

    def peer(module: str, call: Callable) -> Peer:
        package = module.partition(".")[0]
        try:
            library = import_module(module)
        except ImportError:
            return package, None, ""
        return package, cpu_seconds(lambda: call(library)), ""

    def two_sample(function: str, note: str = "", times: float = 1, **options: object) -> Peer:
        try:
            library = import_module("pytwosamplemr")
        except ImportError:
            return "pytwosamplemr", None, ""
        call, table = getattr(library, function), library.mr_input(x, sx, y, sy)
        seconds = cpu_seconds(lambda: call(table, **options), warm_up=function != "mr_cml")
        return "pytwosamplemr", times * seconds, note

    cml = {"n": n, "random_start": 10, "random_start_pert": 10}
    return {
        "ivw": lambda: peer("pymr.methods", lambda mr: mr.ivw(x, sx, y, sy)),
        "ivw-random": lambda: peer("pymr.methods", lambda mr: mr.ivw(x, sx, y, sy)),
        "egger": lambda: peer("pymr.methods", lambda mr: mr.mr_egger(x, sx, y, sy)),
        "divw": lambda: two_sample("mr_divw", "the peer does not tune λ", over_dispersion=False),
        "weighted-median": lambda: peer(
            "genal.MR", lambda mr: mr.mr_weighted_median(x, sx, y, sy, 1000)
        ),
        "weighted-mode": lambda: fastest(
            two_sample("mr_mbe", iterations=1000),
            peer("genal.MR", lambda mr: mr.mr_weighted_mode(x, sx, y, sy, 1, 1000, 1, False)),
        ),
        "cml-ma": lambda: two_sample("mr_cml", dp=False, **cml),
        "cml-ma-dp": lambda: two_sample(
            "mr_cml", "peer extrapolated from 2 of 200 perturbations", 201 / 3, num_pert=2, **cml
        ),
        "conmix": lambda: two_sample("mr_conmix", ci_min=-1.5, ci_max=1.5),
    }


def r_peers(path: Path, count: int) -> dict[str, Callable[[], Peer]]:
    table = f"""d <- read.delim("{path.as_posix()}")
        x <- d$beta.exposure; y <- d$beta.outcome; sx <- d$se.exposure; sy <- d$se.outcome"""

    def package(name: str, call: str, note: str = "", times: float = 1, warm: bool = False) -> Peer:
        seconds = r_seconds(f"library({name}); {table}; {call if warm else 'NULL'}", call)
        return f"{name} (R)", seconds and times * seconds, note

    def script(file: str, call: str) -> Peer:
        if "MRBENCHMARKING" not in os.environ:
            return "MRbenchmarking (R)", None, ""
        source = Path(os.environ["MRBENCHMARKING"], "Rfuncs", file).as_posix()
        setup = f'library(glmnet); source("{source}"); {table}; {call}; {call}'
        return "MRbenchmarking (R)", r_seconds(setup, call), ""

    draws = count + 1  # The fewest that the package accepts.
    presso = f"""mr_presso("beta.outcome", "beta.exposure", "se.outcome", "se.exposure", d,
        OUTLIERtest = TRUE, NbDistribution = {draws})"""
    return {
        "raps": lambda: package("mr.raps", "mr.raps(d, diagnostics = FALSE)", warm=True),
        "mrmix": lambda: package("MRMix", "MRMix(x, y, sx, sy)"),
        "presso": lambda: package(
            "MRPRESSO", presso, f"peer extrapolated from {draws} of 1,000 tables", 1000 / draws
        ),
        "lasso": lambda: script("mr_lasso.R", "mr_lasso(d$SNP, x, y, sx, sy, lambda = NULL)"),
        "robust": lambda: package(
            "robustbase", "lmrob(y ~ x - 1, weights = sy^-2, k.max = 500)", warm=True
        ),
        "conmix": lambda: script(
            "MRConMix.R", "mr_conmix(d$SNP, x, y, sx, sy, CIMin = -1.5, CIMax = 1.5)"
        ),
    }


def measure() -> Iterator[Timing]:
    for case in CASES:
        path = REFERENCE / f"{case}.tsv"
        data, _ = read_case(case, path)
        languages = python_peers(data), r_peers(path, len(data))
        for name in NAMES:
            peer = fastest(*(peers[name]() for peers in languages if name in peers))
            yield Timing(name, f"{len(data)} instruments", own_seconds(name, data), *peer)
    for name in NAMES:
        for count in SIZES:
            seconds = own_seconds(name, random_table(1, count), budget=0.1)
            yield Timing(name, f"{count:,} instruments", seconds)
