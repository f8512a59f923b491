"""From a scenario's `genotypes` to a panel in the cache."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import MISSING, Fileset, numbered_people, tiles, write_fileset
from simkit.genotypes.mosaic import mosaic_calls
from simkit.genotypes.panel import Panel
from simkit.genotypes.synthetic import RECIPES, Recipe, write_synthetic
from simkit.scenario.genotypes import Genotypes
from simkit.support.arrays import Flags, Integers
from simkit.support.errors import InputError
from simkit.support.files import cache_folder, cached, file_digest, source_digest
from simkit.support.seeds import digest, stream

BUILDERS = ("fileset", "founders", "synthetic", "mosaic", "sources")


def panel_shape(genotypes: Genotypes) -> Recipe:
    """The panel's people, and its SNPs before the MAF filter, without building it."""
    if genotypes.path is not None:
        files = Fileset.at(genotypes.path)
        return Recipe(genotypes.people or files.n_people, files.n_snps)
    if genotypes.name not in RECIPES:
        raise InputError(f"genotypes: this design needs PLINK files or one of {', '.join(RECIPES)}")
    recipe = RECIPES[genotypes.name]
    return Recipe(genotypes.people or recipe.n_people, recipe.n_snps)


def panel_fingerprint(genotypes: Genotypes) -> str:
    """A digest of all that decides the panel, without building it."""
    if genotypes.path is not None:
        origin = [file_digest(path) for path in Fileset.at(genotypes.path).files]
    else:
        origin = [version("msprime")]
    code = source_digest(*(f"genotypes/{name}.py" for name in BUILDERS))
    return digest(origin, code, genotypes.model_dump(exclude={"path", "blocks"}))


def panel_bytes_to_build(genotypes: Genotypes) -> int:
    shape = panel_shape(genotypes)
    built = (cache_folder() / "panels" / panel_fingerprint(genotypes)).is_dir()
    return 0 if built else shape.n_people * shape.n_snps // 4


def open_panel(genotypes: Genotypes) -> Panel:
    """The panel, built on first use."""
    folder = cached(f"panels/{panel_fingerprint(genotypes)}", lambda at: _build(genotypes, at))
    return _opened(folder / "panel")


@cache
def _opened(prefix: Path) -> Panel:
    return Panel(prefix)


def _build(genotypes: Genotypes, folder: Path) -> None:
    prefix, shape = folder / "panel", panel_shape(genotypes)
    if genotypes.path is None:
        write_synthetic(prefix, shape)
    elif shape.n_people <= (files := Fileset.at(genotypes.path)).n_people:
        _write_filtered(prefix, files, shape.n_people, genotypes.maf)
    else:
        donors = open_panel(genotypes.model_copy(update={"people": None}))
        calls = mosaic_calls(donors, shape.n_people)
        write_fileset(prefix, donors.variants, numbered_people(shape.n_people), calls)


def _write_filtered(prefix: Path, files: Fileset, n_people: int, maf: float) -> None:
    # Files often list people by population or by centre, and a study takes a run of them.
    people = stream("order of people").permutation(files.n_people)[:n_people]
    variants = files.variants.assign(snp=_distinct_names(files.variants))
    order = np.lexsort((variants["position"], pd.factorize(variants["chromosome"])[0]))
    common = [_common(files, snps, people, maf) for snps in tiles(order, n_people)]
    kept = order[np.concatenate(common)]
    if not len(kept):
        raise InputError(
            f"{files.files[0]}: no variant has a minor allele frequency of {maf} or more. "
            "Lower genotypes.maf"
        )
    calls = (files.calls(snps, people) for snps in tiles(kept, n_people))
    write_fileset(prefix, variants.iloc[kept], files.people.iloc[people], calls)


def _common(files: Fileset, snps: Integers, people: Integers, maf: float) -> Flags:
    calls = files.calls(snps, people)
    zeros, ones, twos = (np.count_nonzero(calls == copies, axis=1) for copies in range(3))
    n_called = np.count_nonzero(calls != MISSING, axis=1)
    varies = np.max([zeros, ones, twos], axis=0) < n_called
    return varies & (ones + 2 * np.minimum(zeros, twos) >= 2 * n_called * maf - 1e-9)


def _distinct_names(variants: pd.DataFrame) -> pd.Series:
    """SNPs are found by name, so one that shares its name (often ".") gets its row added."""
    names = variants["snp"]
    return names.mask(names.duplicated(keep=False), names + "_" + (names.index + 1).astype(str))
