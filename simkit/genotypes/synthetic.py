"""Built-in panels: independent blocks of 2.5 Mb, in which people inherit founders' haplotypes."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from simkit.genotypes.fileset import Calls, tiles, write_fileset
from simkit.genotypes.founders import Haplotypes, simulate_haplotypes
from simkit.genotypes.panel import write_populations
from simkit.support.arrays import Integers
from simkit.support.files import cached, source_digest
from simkit.support.seeds import digest, stream

N_FOUNDERS = 2_000
BLOCK_LENGTH = 2_500_000
MAF = 0.05


@dataclass(frozen=True)
class Recipe:
    n_people: int
    n_snps: int
    n_chromosomes: int
    n_blocks: int
    n_genealogies: int
    """With fewer than blocks, unlinked blocks share a pattern of LD."""


RECIPES = {
    "biobank": Recipe(40_000, 47_049, n_chromosomes=2, n_blocks=196, n_genealogies=196),
    "small": Recipe(10_000, 12_000, n_chromosomes=2, n_blocks=50, n_genealogies=50),
    "genome": Recipe(2_000, 1_200_000, n_chromosomes=22, n_blocks=1_144, n_genealogies=88),
}


def write_synthetic(prefix: Path, recipe: Recipe, people: pd.DataFrame, fst: float) -> None:
    """With `fst` above 0, every other person belongs to a second population."""
    pool = _founders(recipe)
    sizes = np.diff(np.linspace(0, recipe.n_snps, recipe.n_blocks + 1).astype(int))
    blocks = [pool[number % len(pool)] for number in range(recipe.n_blocks)]
    chromosome, place = np.divmod(range(recipe.n_blocks), recipe.n_blocks // recipe.n_chromosomes)
    position = np.concatenate([b.position[:size] for b, size in zip(blocks, sizes, strict=True)])
    variants = pd.DataFrame(
        {
            "chromosome": np.repeat(chromosome + 1, sizes).astype(str),
            "snp": [f"snp{number}" for number in range(1, recipe.n_snps + 1)],
            "cm": 0.0,
            "position": position + np.repeat(place * BLOCK_LENGTH, sizes),
            "allele_1": "A",
            "allele_2": "G",
        }
    )
    population = np.arange(len(people)) % (2 if fst else 1)

    def calls() -> Iterator[Calls]:
        for number, (block, size) in enumerate(zip(blocks, sizes, strict=True)):
            mother, father = _inherited(number, population, fst)
            for snps in tiles(np.arange(size), len(people)):
                yield block.alleles[snps].take(mother, axis=1) + block.alleles[snps].take(
                    father, axis=1
                )

    write_fileset(prefix, variants, people, calls())
    write_populations(prefix, population)


def _inherited(block: int, population: Integers, fst: float) -> Integers:
    """2 × people: the founder behind each of a person's two haplotypes."""
    rng = stream("inheritance", block)
    founder = np.empty((2, len(population)), int)
    for members in (population == each for each in np.unique(population)):
        # Drift of haplotypes, which gives allele frequencies the variance fst·p(1 − p).
        shares = rng.dirichlet(np.full(N_FOUNDERS, (1 / fst - 1) / N_FOUNDERS)) if fst else None
        founder[:, members] = rng.choice(N_FOUNDERS, (2, members.sum()), p=shares)
    return founder


def _founders(recipe: Recipe) -> list[Haplotypes]:
    """These take most of the time, and serve panels of any size and structure."""
    n_snps = -(-recipe.n_snps // recipe.n_blocks)

    def build(folder: Path) -> None:
        # msprime lets go of the interpreter's lock, so threads are enough.
        typed = (delayed(_typed)(number, n_snps) for number in range(recipe.n_genealogies))
        blocks = Parallel(-1, backend="threading")(typed)
        np.save(folder / "position.npy", [block.position for block in blocks])
        np.save(folder / "alleles.npy", np.packbits([block.alleles for block in blocks], axis=2))

    code = source_digest("genotypes/founders.py", "genotypes/synthetic.py")
    folder = cached(f"founders/{digest(recipe, code, version('msprime'))}", build)
    alleles = np.unpackbits(np.load(folder / "alleles.npy"), axis=2).view(np.int8)
    return list(map(Haplotypes, np.load(folder / "position.npy"), alleles))


def _typed(genealogy: int, n_snps: int) -> Haplotypes:
    rng = stream("founders", genealogy)
    # Enough mutations for some three times the common sites that are needed.
    rate = 1.25e-11 * n_snps
    sites = simulate_haplotypes(N_FOUNDERS, BLOCK_LENGTH, mutation_rate=rate, maf=MAF, rng=rng)
    typed = np.sort(rng.choice(len(sites.position), n_snps, replace=False))
    return Haplotypes(sites.position[typed], sites.alleles[typed])
