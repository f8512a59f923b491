"""LD scores in the files of the ldsc program."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from simkit.gwas.sumstats.matching import Catalogue, Search
from simkit.gwas.sumstats.variants import chromosome_numbers
from simkit.support.arrays import Floats
from simkit.support.errors import InputError
from simkit.support.tables import open_table

SCORES, COUNT = ".l2.ldscore", ".l2.M_5_50"


@dataclass(frozen=True, eq=False)
class LdScores:
    scores: Floats
    """For each SNP of the panel; NaN where there is none."""
    n_snps: int
    """M, the number of SNPs behind the scores."""


def ld_score_files(path: Path) -> dict[Path, Path]:
    """Each table of scores in a folder or with a prefix, and the file that holds its M."""
    folder, prefix = (path, "") if path.is_dir() else (path.parent, path.name)
    files: dict[Path, Path] = {}
    for table in sorted(folder.glob(f"*{SCORES}*")):
        stem, _, ending = table.name.partition(SCORES)
        # The much-used eur_w_ld_chr holds a superseded "6_old".
        if table.name.startswith(prefix) and ending in ("", ".gz") and not stem.endswith("_old"):
            files.setdefault(folder / f"{stem}{COUNT}", table)
    if not files:
        raise InputError(f"ld_scores: {path} is no folder or prefix of files like 1{SCORES}.gz")
    for count, table in files.items():
        if not count.is_file():
            raise InputError(f"ld_scores: {table} needs its count of SNPs, {count.name}, beside it")
    return {table: count for count, table in files.items()}


def read_ld_scores(path: Path, catalogue: Catalogue) -> LdScores:
    """The scores of the panel's SNPs. M counts the files of the panel's chromosomes alone."""
    search, n_snps = Search(catalogue, str(path)), 0
    for file, count in ld_score_files(path).items():
        table = open_table(file, ["CHR", "SNP", "BP", "L2"])
        rows = table.read(numbers=["BP", "L2"], text=["CHR", "SNP"])
        table.require(rows["L2"], np.isfinite(rows["L2"]), "must be a finite number")
        chromosome = chromosome_numbers(rows["CHR"])
        if np.isin(chromosome, catalogue.chromosome).any():
            n_snps += _read_count(count)
        search.add(rows.assign(snp=rows["SNP"], chromosome=chromosome, position=rows["BP"]), ["L2"])
    rows = search.found()
    repeated = rows["place"].duplicated(keep=False)
    if repeated.mean() > 0.01:
        raise InputError(
            f"ld_scores: {path} holds several sets of scores for the same SNPs. "
            "Give the prefix of one set"
        )
    scores = np.full(len(catalogue), np.nan)
    scores[rows["place"][~repeated]] = rows["L2"][~repeated]
    return LdScores(scores, n_snps)


def _read_count(path: Path) -> int:
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    count = pd.to_numeric(text, errors="coerce")
    if not 1 <= count < np.inf:
        raise InputError(f"{path}: must hold one number, the count of SNPs; got {text!r:.60}")
    return round(count)
