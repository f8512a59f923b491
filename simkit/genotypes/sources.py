"""From a scenario's `genotypes` to a panel in the cache."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import numbered_people, tiles, write_fileset
from simkit.genotypes.mosaic import write_copies, write_mosaics
from simkit.genotypes.panel import Panel, write_populations
from simkit.genotypes.synthetic import BLOCK_LENGTH, MAF, RECIPES, Recipe, write_synthetic
from simkit.genotypes.user_files import UserFiles, user_files
from simkit.scenario.genotypes import Genotypes
from simkit.support.arrays import Flags, Integers
from simkit.support.errors import InputError
from simkit.support.files import cache_folder, cached, source_digest
from simkit.support.seeds import digest, stream

BUILDERS = (
    "fileset founders ld mosaic panel people pgen scaling segments sources synthetic user_files"
)
GENOME_LENGTH = 2.8e9
"""What the SNPs of all human autosomes span, in base pairs."""


@dataclass(frozen=True)
class Shape:
    n_people: int
    n_snps: int


def panel_shape(genotypes: Genotypes) -> Shape:
    """The panel's people, and its SNPs before the MAF filter, without building it."""
    if genotypes.path is not None:
        files = user_files(genotypes)
        held = len(files.people)
        return Shape(genotypes.people or held, len(files.variants) * genotypes.copies)
    recipe = _recipe(genotypes)
    return Shape(genotypes.people or recipe.n_people, recipe.n_snps)


def _recipe(genotypes: Genotypes) -> Recipe:
    if genotypes.name not in RECIPES:
        raise InputError(f"genotypes: this design needs PLINK files or one of {', '.join(RECIPES)}")
    if genotypes.maf != MAF:
        raise InputError(f"genotypes.maf: {genotypes.name} is made at {MAF}; leave maf out")
    return RECIPES[genotypes.name]


def panel_share(genotypes: Genotypes) -> float:
    """The share of the genome that lies between each chromosome's first SNP and its last."""
    if genotypes.path is None:
        length = _recipe(genotypes).n_blocks * BLOCK_LENGTH
    else:
        positions = user_files(genotypes).variants.groupby("chromosome")["position"]
        length = genotypes.copies * int((positions.max() - positions.min()).sum())
    return min(1.0, length / GENOME_LENGTH)


def panel_people(genotypes: Genotypes) -> pd.DataFrame:
    """The people of a user's files whom the panel holds or copies, in its order. This is quick."""
    files = user_files(genotypes)
    return files.people.iloc[_shuffled(files)]


def panel_fingerprint(genotypes: Genotypes, fst: float = 0) -> str:
    """A digest of all that decides the panel, without building it."""
    origin = user_files(genotypes).digest if genotypes.path else version("msprime")
    code = source_digest(*(f"genotypes/{name}.py" for name in BUILDERS.split()))
    return digest(origin, code, genotypes.model_dump(exclude={*genotypes.file_keys()}), float(fst))


def panel_bytes_to_build(genotypes: Genotypes, fst: float = 0, *, patterns: bool = False) -> int:
    """Those of its .bed, and as many again for its patterns, which seldom need half."""
    shape = panel_shape(genotypes)
    built = (cache_folder() / "panels" / panel_fingerprint(genotypes, fst)).is_dir()
    return 0 if built else (1 + patterns) * shape.n_people * shape.n_snps // 4


def open_panel(genotypes: Genotypes, fst: float = 0) -> Panel:
    """The panel, built on first use. With `fst`, a built-in one has two populations."""
    name = f"panels/{panel_fingerprint(genotypes, fst)}"
    return _opened(cached(name, lambda folder: _build(genotypes, fst, folder / "panel")) / "panel")


@cache
def _opened(prefix: Path) -> Panel:
    return Panel(prefix)


def _build(genotypes: Genotypes, fst: float, prefix: Path) -> None:
    n_people = panel_shape(genotypes).n_people
    if genotypes.name:
        write_synthetic(prefix, RECIPES[genotypes.name], numbered_people(n_people), fst)
    elif genotypes.copies > 1:
        original = open_panel(genotypes.model_copy(update={"copies": 1}))
        write_copies(prefix, original, genotypes.copies)
    elif n_people <= len((files := user_files(genotypes)).people):
        _write_filtered(prefix, files)
    else:
        donors = open_panel(genotypes.model_copy(update={"people": None}))
        write_mosaics(prefix, donors, numbered_people(n_people))


def _shuffled(files: UserFiles) -> Integers:
    # Files often list people by population or by centre, and a study takes a run of them.
    return stream("order of people").permutation(len(files.people))[: files.genotypes.people]


def _write_filtered(prefix: Path, files: UserFiles) -> None:
    people = _shuffled(files)
    n_people = len(people)
    every = np.arange(len(files.variants))
    kept = every[np.concatenate([_common(files, snps, people) for snps in tiles(every, n_people)])]
    if not len(kept):
        raise InputError(
            f"{files.genotypes}: no variant has a minor allele frequency of {files.genotypes.maf} "
            "or more. Lower genotypes.maf"
        )
    variants = files.variants.assign(snp=_distinct_names(files.variants["snp"]))
    calls = (files.calls(snps, people) for snps in tiles(kept, n_people))
    write_fileset(prefix, variants.iloc[kept], files.people.iloc[people], calls)
    if "population" in files.people:
        write_populations(prefix, files.people["population"].to_numpy()[people])


def _common(files: UserFiles, snps: Integers, people: Integers) -> Flags:
    calls = files.calls(snps, people)
    zeros, ones, twos = (np.count_nonzero(calls == copies, axis=1) for copies in range(3))
    n_called = zeros + ones + twos
    varies = np.max([zeros, ones, twos], axis=0) < n_called
    minor = ones + 2 * np.minimum(zeros, twos)
    return varies & (minor >= 2 * n_called * files.genotypes.maf - 1e-9)


def _distinct_names(names: pd.Series) -> pd.Series:
    """SNPs are found by name, so one that shares its name (often ".") gets a number added."""
    return names.mask(names.duplicated(keep=False), names + "_" + (names.index + 1).astype(str))
