"""Haplotypes from the coalescent, with a European-like history and recombination hotspots."""

from dataclasses import dataclass

import numpy as np

from simkit.genotypes.fileset import Calls
from simkit.support.arrays import Integers

RECOMBINATION_RATE = 1.2e-8
HOTSPOT_SPACING, HOTSPOT_WIDTH, HOTSPOT_SHARE = 60_000, 2_000, 0.8


@dataclass(frozen=True, eq=False)
class Haplotypes:
    position: Integers
    alleles: Calls
    """Sites × haplotypes; 1 is the minor allele."""


def simulate_haplotypes(
    n_haplotypes: int, length: int, *, mutation_rate: float, maf: float, rng: np.random.Generator
) -> Haplotypes:
    """The sites of one region whose minor allele frequency is at least `maf`."""
    import msprime

    # Growth since a bottleneck out of Africa; times are generations ago.
    history = msprime.Demography()
    history.add_population(initial_size=40_000, growth_rate=0.003)
    history.add_population_parameters_change(850, initial_size=3_000, growth_rate=0)
    history.add_population_parameters_change(3_000, initial_size=12_000)

    ancestry_seed, mutation_seed = rng.integers(1, 2**31, size=2)
    ancestry = msprime.sim_ancestry(
        n_haplotypes // 2,
        demography=history,
        recombination_rate=msprime.RateMap(**_hotspots(length, rng)),
        random_seed=ancestry_seed,
    )
    sites = msprime.sim_mutations(
        ancestry, mutation_rate, model=msprime.BinaryMutationModel(), random_seed=mutation_seed
    )
    position, alleles = [], []
    for variant in sites.variants(copy=False):
        frequency = np.count_nonzero(variant.genotypes) / n_haplotypes
        if min(frequency, 1 - frequency) >= maf:
            position.append(int(variant.site.position) + 1)
            alleles.append((variant.genotypes > 0) != (frequency > 0.5))
    return Haplotypes(np.array(position), np.array(alleles, dtype=np.int8))


def _hotspots(length: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    edges = np.linspace(0, length, length // HOTSPOT_WIDTH + 1)
    share_hot = HOTSPOT_WIDTH / HOTSPOT_SPACING
    heat = (rng.random(len(edges) - 1) < share_hot) * rng.exponential(size=len(edges) - 1)
    rate = RECOMBINATION_RATE * (1 - HOTSPOT_SHARE + HOTSPOT_SHARE * heat / share_hot)
    return {"position": edges, "rate": rate}
