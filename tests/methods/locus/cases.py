"""Small loci for the tests of the mediation study."""

from pathlib import Path

import numpy as np
import pandas as pd

from simkit.designs.cammel import Cammel
from simkit.engines.contract import Cell
from simkit.engines.locus import LocusEngine
from simkit.genotypes.blocks import Block
from simkit.genotypes.fileset import numbered_people, write_fileset
from simkit.genotypes.scaling import moments
from simkit.methods.contract import builtin_methods
from simkit.scenario.genotypes import Genotypes

REFERENCE = Path(__file__).parents[2] / "reference" / "mediation"
CAMMEL = ["cammel-naive", "cammel-factorization", "cammel-projection"]
SUMMARY = [*CAMMEL, "stwas", "ivw-ld", "egger-ld"]
METHODS = [*SUMMARY, "otwas"]


def fit(name, locus, **options):
    return builtin_methods()[name](locus, **options)


def linked_calls(n_snps, n_people, seed=0):
    """SNPs × people, each haplotype keeping its last SNP's allele four times in five."""
    rng = np.random.default_rng(seed)
    alleles = rng.random((n_snps, 2, n_people)) < 0.3
    for snp in range(1, n_snps):
        alleles[snp] = np.where(rng.random((2, n_people)) < 0.8, alleles[snp - 1], alleles[snp])
    return alleles.sum(axis=1).astype(np.int8)


def standardise(values):
    """Each column at mean 0 and variance 1."""
    return (values - values.mean(axis=0)) / values.std(axis=0)


def block_of(calls):
    """A block with a SNP every kilobase."""
    places = np.arange(len(calls))
    return Block(places.astype(str), 1000 * places, calls, places < 0, *moments(calls))


def write_panel(prefix, calls, chromosome, position):
    variants = pd.DataFrame({"chromosome": chromosome, "position": position})
    variants = variants.assign(snp=[f"rs{at}" for at in variants.index], cm=0.0)
    variants = variants.assign(allele_1="A", allele_2="G")
    write_fileset(prefix, variants, numbered_people(calls.shape[1]), [calls])
    return prefix


def engine_on(folder, *, n_people, n_snps=60, n_blocks=2):
    """An engine on files with a block to a chromosome."""
    calls = np.vstack([linked_calls(n_snps, n_people, seed) for seed in range(n_blocks)])
    chromosome = np.repeat(np.arange(1, 1 + n_blocks), n_snps).astype(str)
    position = np.tile(1000 * np.arange(1, 1 + n_snps), n_blocks)
    return LocusEngine(Genotypes(path=write_panel(folder / "panel", calls, chromosome, position)))


def simulate(engine, replicate=0, **parameters):
    (made,) = engine.simulate([Cell(Cammel(**parameters), replicate, seed=1)])
    return made


def arrays(n_people=120, n_snps=150, n_genes=8, seed=0):
    """The arguments of `Locus.from_arrays`, for a trait that its first gene raises."""
    rng = np.random.default_rng(seed)
    dosages = linked_calls(n_snps, n_people, seed).T
    genotypes = standardise(dosages)
    expression = genotypes[:, rng.integers(n_snps, size=n_genes)]
    expression = expression + rng.normal(size=expression.shape)
    trait = expression[:, 0] + rng.normal(size=n_people)
    return {
        "z_gwas": genotypes.T @ standardise(trait) / np.sqrt(n_people),
        "z_eqtl": genotypes.T @ standardise(expression) / np.sqrt(n_people),
        "dosages": dosages,
        "independent": linked_calls(2 * n_people, n_people, seed + 1).T,
        "trait": trait,
        "expression": expression,
    }
