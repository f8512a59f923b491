"""The genotype kernel on `biobank`'s calls, and on calls that share fewer patterns."""

import numpy as np

from benchmarks.harness import Timing, cpu_seconds, scratch_folder
from simkit.genotypes.counts import DOSAGE, UNCALLED_CODE
from simkit.genotypes.lanes import WIDTH
from simkit.genotypes.patterns import read_patterns, write_patterns
from simkit.genotypes.products import sum_over_people, sum_over_snps
from simkit.genotypes.sources import open_panel
from simkit.scenario.genotypes import Genotypes
from simkit.support.arrays import read_only

STUDY = range(20_000)


def with_missing_calls(packed, share, rng):
    """A byte loses at most one of its four calls."""
    packed = packed.copy()
    for row in packed:
        hit = np.flatnonzero(rng.random(len(row)) < 4 * share)
        shift = 2 * rng.integers(4, size=len(hit))
        row[hit] = row[hit] & ~(3 << shift) | UNCALLED_CODE << shift
    return packed


def replicate_seconds(patterns, rng):
    effects, traits = (rng.normal(size=(WIDTH, n)) for n in (patterns.n_snps, len(STUDY)))

    def both_passes():
        sum_over_snps(patterns, STUDY, effects, DOSAGE)
        sum_over_people(patterns, STUDY, traits, DOSAGE)

    return 2 * cpu_seconds(both_passes, budget=2) / WIDTH


def measure():
    panel, rng = open_panel(Genotypes(name="biobank")), np.random.default_rng(1)
    variants = {
        "As they are": lambda: panel.packed,
        "1% missing": lambda: with_missing_calls(panel.packed, 0.01, rng),
        "SNPs shuffled, so with no LD": lambda: rng.permutation(panel.packed),
    }
    for title, calls in variants.items():
        with scratch_folder() as folder:
            write_patterns(read_only(calls()), panel.n_people, folder)
            patterns = read_patterns(folder)
            note = f"{panel.n_snps / len(patterns.edges):.1f} SNPs to a run"
            yield Timing(title, "a replicate", replicate_seconds(patterns, rng), note=note)
