"""Simulated people, and the methods that take them."""

import numpy as np

from simkit.methods.contract import is_method
from simkit.support.discovery import discover
from simkit.views import Individuals

METHODS = discover("simkit.methods.individuals", is_method)


def people(seed=0, n=1500, k=8, effect=0.3, invalid=2, spread=0.0):
    """Confounded traits. `spread` makes the exposure's variance depend on the dosages."""
    rng = np.random.default_rng(seed)
    dosages = rng.binomial(2, rng.uniform(0.2, 0.5, k), (n, k)).astype(float)
    confounder, noise_x, noise_y = rng.normal(size=(3, n))
    scale = np.exp(spread * (dosages - dosages.mean(axis=0)).sum(axis=1))
    exposure = dosages @ rng.uniform(0.3, 0.6, k) + confounder + scale * noise_x
    direct = 0.5 * dosages[:, :invalid].sum(axis=1)
    outcome = effect * exposure + direct + confounder + noise_y
    return Individuals(exposure=exposure, outcome=outcome, dosages=dosages)


def misteri_people(seed=0, n=4000, k=5):
    """MiSTERI's own model, with an effect of 0.5."""
    rng = np.random.default_rng(seed)
    dosages = rng.binomial(2, 0.3, (n, k)).astype(float)
    burden = dosages.sum(axis=1)
    exposure = 0.2 * burden + rng.normal(size=n)
    variance = np.exp(0.4 * (burden - burden.mean()))
    outcome = (0.5 + 0.2 * variance) * exposure + 0.1 * burden + rng.normal(0, np.sqrt(variance))
    return Individuals(exposure=exposure, outcome=outcome, dosages=dosages)
