"""Stable hashes: the keys of stored work, and the seeds of random streams."""

import hashlib
import json

import numpy as np


def digest(*parts: object) -> str:
    """A hash of JSON-like values that is the same in every process and on every machine."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def seed_for(*purpose: object) -> int:
    """A positive 31-bit seed, which R and msprime accept too, named by what it is for."""
    return int(digest(*purpose), 16) % (2**31 - 1) + 1


def stream(*purpose: object) -> np.random.Generator:
    """The random stream named by what it is for, whatever else has been drawn."""
    return np.random.default_rng(int(digest(*purpose), 16))
