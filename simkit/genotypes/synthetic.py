"""Built-in panels: two chromosomes of independent blocks, a common SNP to every 10 kb."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from simkit.genotypes.fileset import Calls, numbered_people, write_fileset
from simkit.genotypes.founders import Haplotypes, simulate_haplotypes
from simkit.support.seeds import stream

N_FOUNDERS = 2_000
BLOCK_LENGTH = 2_500_000
BLOCK_SNPS = 240
MAF = 0.05


@dataclass(frozen=True)
class Recipe:
    n_people: int
    n_snps: int


RECIPES = {"biobank": Recipe(40_000, 47_049), "small": Recipe(10_000, 12_000)}


def write_synthetic(prefix: Path, recipe: Recipe) -> None:
    """In each block, each person inherits two of the founders' haplotypes."""
    sizes = [
        len(part) for part in np.array_split(range(recipe.n_snps), recipe.n_snps // BLOCK_SNPS)
    ]
    # msprime lets go of the interpreter's lock, so threads are enough.
    blocks = Parallel(-1, backend="threading")(delayed(_founders)(*at) for at in enumerate(sizes))
    chromosome, place = np.divmod(np.arange(len(blocks)), -(-len(blocks) // 2))
    offset = np.repeat(place * BLOCK_LENGTH, sizes)
    position = offset + np.concatenate([block.position for block in blocks])
    variants = pd.DataFrame(
        {
            "chromosome": np.repeat(chromosome + 1, sizes).astype(str),
            "snp": [f"snp{number}" for number in range(1, recipe.n_snps + 1)],
            "cm": 0.0,
            "position": position,
            "allele_1": "A",
            "allele_2": "G",
        }
    )
    calls = (_inherit(block, number, recipe.n_people) for number, block in enumerate(blocks))
    write_fileset(prefix, variants, numbered_people(recipe.n_people), calls)


def _founders(block: int, n_snps: int) -> Haplotypes:
    rng = stream("founders", block)
    # A quarter of the human mutation rate gives some three times the sites that are needed.
    sites = simulate_haplotypes(N_FOUNDERS, BLOCK_LENGTH, mutation_rate=3e-9, maf=MAF, rng=rng)
    typed = np.sort(rng.choice(len(sites.position), n_snps, replace=False))
    return Haplotypes(sites.position[typed], sites.alleles[typed])


def _inherit(founders: Haplotypes, block: int, n_people: int) -> Calls:
    mother, father = stream("inheritance", block).integers(N_FOUNDERS, size=(2, n_people))
    return founders.alleles.take(mother, axis=1) + founders.alleles.take(father, axis=1)
