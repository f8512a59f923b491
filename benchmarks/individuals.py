"""The individual-level methods beside their R packages, each fit on a fresh view.

`TSHT_SCRIPT` is the path of the authors' TSHT.R, which is not a package.
"""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Timing, cpu_seconds, r_seconds
from simkit.methods.contract import builtin_methods
from simkit.views import Individuals

PEOPLE = 10_000
PAPER_METHODS = ("tsls", "tsht", "genius", "genius-mawii")

# Method: the peer, what loads it, and its call on the outcome y, exposure x and dosages G.
PEERS = {
    "tsls": ("AER ivreg", "library(AER)", "ivreg(y ~ x | G)"),
    "liml": ("ManyIV IVreg", "library(ManyIV)", "IVreg(y ~ x | G)"),
    "mbtsls": ("ManyIV IVreg", "library(ManyIV)", "IVreg(y ~ x | G, inference = 'md')"),
    "tsht": ("TSHT.R", "source(Sys.getenv('TSHT_SCRIPT'))", "TSHT(cbind(y), cbind(x), G)"),
    "genius": ("genius", "library(genius)", "genius_addY(y, x, G)"),
    "genius-mawii": ("mr.genius", "library(mr.genius)", "mr.genius(G, x, y)"),
    "sisvive": ("sisVIVE", "library(sisVIVE)", "cv.sisVIVE(y, x, G)"),
    "misteri": ("MRMiSTERI", "library(MRMiSTERI)", "misterimawii(G, x, y)"),
}
MISTERI_PEER_SIZE = 2_000, 30
"""The peer takes minutes at full size, so its time here is scaled up in proportion to n × k."""


def simulate(n: int, k: int) -> dict[str, np.ndarray]:
    """Confounded, homoscedastic traits, with a fifth of the instruments invalid."""
    rng = np.random.default_rng(k)
    dosages = rng.binomial(2, rng.uniform(0.05, 0.5, k), (n, k)).astype(float)
    confounder, noise_x, noise_y = rng.normal(size=(3, n))
    exposure = dosages @ rng.uniform(0.08, 0.2, k) + 0.5 * confounder + 0.8 * noise_x
    direct = dosages[:, : k // 5] @ rng.normal(0, 0.1, k // 5)
    outcome = 0.2 * exposure + direct + 0.5 * confounder + 0.8 * noise_y
    traits = {"outcome": outcome - outcome.mean(), "exposure": exposure - exposure.mean()}
    return traits | {"dosages": dosages}


def fit(names: tuple[str, ...], arrays: dict[str, np.ndarray]) -> None:
    data = Individuals(**arrays)
    for name in names:
        builtin_methods()[name](data)


def peer_seconds(name: str, arrays: dict[str, np.ndarray]) -> float | None:
    if name == "tsht" and "TSHT_SCRIPT" not in os.environ:
        return None
    _, load, call = PEERS[name]
    n, k = arrays["dosages"].shape
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "people"
        np.column_stack(list(arrays.values())).T.tofile(path)
        setup = f"""{load}; set.seed(1); n <- {n}
            people <- matrix(readBin('{path.as_posix()}', 'double', {n * (k + 2)}), n)
            y <- people[, 1]; x <- people[, 2]; G <- people[, -(1:2)]"""
        warm_up = "" if name in ("sisvive", "misteri") else f"; invisible({call})"
        return r_seconds(setup + warm_up, call, budget=1)


def measure() -> Iterator[Timing]:
    small_misteri = peer_seconds("misteri", simulate(*MISTERI_PEER_SIZE))
    for k in (30, 100):
        arrays, size = simulate(PEOPLE, k), f"{PEOPLE:,} people, {k} instruments"
        for name, (peer, *_) in PEERS.items():
            seconds = cpu_seconds(partial(fit, (name,), arrays))
            if name != "misteri":
                yield Timing(name, size, seconds, peer, peer_seconds(name, arrays))
                continue
            scaled = small_misteri and small_misteri * PEOPLE * k / np.prod(MISTERI_PEER_SIZE)
            note = "peer extrapolated from {:,} people and {}".format(*MISTERI_PEER_SIZE)
            yield Timing(name, size, seconds, peer, scaled, note)
        seconds = cpu_seconds(partial(fit, ("adaptive-lasso",), arrays))
        yield Timing("adaptive-lasso", size, seconds, note="the authors' program needs Stata")
        arrays["dosages"][0, 0] = 0.5  # As a missing call would be.
        seconds, peer = cpu_seconds(partial(fit, ("genius",), arrays)), PEERS["genius"][0]
        yield Timing(
            "genius", size, seconds, peer, peer_seconds("genius", arrays), "not whole calls"
        )
    for k in (10, 65, 400):
        seconds = cpu_seconds(partial(fit, PAPER_METHODS, simulate(PEOPLE, k)))
        yield Timing(" + ".join(PAPER_METHODS), f"{PEOPLE:,} people, {k} instruments", seconds)
