"""Reading and cleaning a GWAS, and one pair of real-size traits with the ten summary methods.

The files are simulated: a panel of 503 people and 1.2 million SNPs, and two gzipped GWAS. The
peers are ldsc's ``munge_sumstats.py``, if it is on the PATH, and the R package MRAPSS.
"""

import gzip
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.special import ndtr

from benchmarks.harness import Timing, cpu_now, cpu_seconds, r_seconds
from simkit.designs.gwas import RealGwas
from simkit.engines.contract import Cell
from simkit.engines.sumstats import SumstatsEngine
from simkit.genotypes.fileset import numbered_people, write_fileset
from simkit.methods.contract import builtin_methods
from simkit.runner.fitting import fit
from simkit.runner.study import REAL_SELECTION
from simkit.scenario.genotypes import Genotypes
from simkit.support.files import cached

PEOPLE, SNPS, BLOCK, ROWS, N = 503, 1_200_000, 50, 10_000_000, 350_000
METHODS = "ivw egger divw raps weighted-median weighted-mode mrmix cml-ma-dp cause mr-apss"
CLEAN = """
import pathlib, sys
from simkit.designs.gwas import QualityControl, Source
from simkit.genotypes.fileset import Fileset
from simkit.gwas.sumstats import cleaning, matching, reading
folder = pathlib.Path(sys.argv[1])
catalogue = matching.Catalogue(Fileset(folder / "panel").variants)
sumstats = reading.open_sumstats(Source(file=folder / "exposure.tsv.gz"))
cleaning.clean(sumstats, catalogue, QualityControl(), {})
"""
PAIRS = np.array([["A", "G"], ["C", "T"], ["G", "A"], ["T", "C"], ["A", "C"], ["T", "G"]])


def variants(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Variants along 22 chromosomes, with rsIDs in no order."""
    chromosome, place = np.divmod(np.arange(count), -(-count // 22))
    alleles = PAIRS[rng.integers(len(PAIRS), size=count)]
    return pd.DataFrame(
        {
            "chromosome": chromosome + 1,
            "snp": "rs" + pd.Series(rng.permutation(count) * 7 + 1).astype(str),
            "cm": 0.0,
            "position": (place + 1) * (2_900_000_000 // count),
            "allele_1": alleles[:, 0],
            "allele_2": alleles[:, 1],
        }
    )


def write_study(folder: Path) -> None:
    """A panel in LD blocks, an exposure with all rows, and an outcome with the panel's."""
    rng = np.random.default_rng(1)
    everything = variants(ROWS, rng)
    in_panel = np.sort(rng.choice(ROWS, SNPS, replace=False))
    effects = rng.normal(size=(SNPS, 2)) * np.sqrt(0.15 / SNPS)
    effects[rng.choice(SNPS, 2000, replace=False), 0] += rng.normal(0, np.sqrt(0.1 / 2000), 2000)
    effects[:, 1] += 0.2 * effects[:, 0]
    z = np.empty((SNPS, 2))

    def calls() -> Iterator[np.ndarray]:
        for start in range(0, SNPS, BLOCK):
            here, founders = slice(start, start + BLOCK), rng.integers(3, 12)
            haplotypes = rng.permuted(np.tile(np.arange(founders) % 2, (BLOCK, 1)), axis=1)
            first, second = rng.integers(founders, size=(2, PEOPLE))
            dosages = haplotypes[:, first] + haplotypes[:, second]
            x = dosages - dosages.mean(axis=1, keepdims=True)
            x /= np.linalg.norm(x, axis=1, keepdims=True)
            z[here] = x @ (np.sqrt(N) * x.T @ effects[here] + rng.normal(size=(PEOPLE, 2)))
            yield dosages.astype(np.int8)

    panel = everything.iloc[in_panel]
    write_fileset(folder / "panel", panel, numbered_people(PEOPLE), calls())
    panel[["snp", "allele_1", "allele_2"]].to_csv(
        folder / "snplist", sep="\t", index=False, header=["SNP", "A1", "A2"]
    )
    z_everywhere = rng.normal(size=ROWS)
    z_everywhere[in_panel] = z[:, 0]
    write_gwas(folder / "exposure.tsv.gz", everything, z_everywhere, rng)
    write_gwas(folder / "outcome.tsv.gz", panel, z[:, 1], rng)


def write_gwas(path: Path, snps: pd.DataFrame, z: np.ndarray, rng: np.random.Generator) -> None:
    """In fastGWA's columns, with about its six digits."""
    frequency, n = rng.uniform(0.06, 0.94, len(z)), N - rng.integers(5000, size=len(z))
    se = (2 * frequency * (1 - frequency) * n) ** -0.5
    names = {"CHR": "chromosome", "SNP": "snp", "POS": "position"}
    names |= {"A1": "allele_1", "A2": "allele_2"}
    numbers = {"AF1": frequency.round(6), "BETA": (z * se).round(8), "SE": se.round(8)}
    table = {name: snps[column] for name, column in names.items()} | {"N": n} | numbers
    table["P"] = np.maximum(2 * ndtr(-np.abs(z)), 1e-37).astype(np.float32)
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with gzip.open(path, "wb", compresslevel=4) as file:
        file.write("\t".join(table).encode() + b"\n")
        pyarrow.csv.write_csv(pa.table(table), file, options)


def in_a_new_process(*command: object) -> tuple[float, float]:
    """CPU seconds and the peak of memory in GB."""
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def reading(folder: Path) -> Iterator[Timing]:
    task, size = "Read and clean a GWAS", "10 million rows, gzipped"
    command = sys.executable, "-c", CLEAN, folder
    in_a_new_process(*command)  # Compiles, on a first run.
    seconds, gigabytes = in_a_new_process(*command)
    note, munged = f"{gigabytes:.2f} GB", None
    if munge := shutil.which("munge_sumstats.py"):
        files = "--sumstats", folder / "exposure.tsv.gz", "--merge-alleles", folder / "snplist"
        with TemporaryDirectory() as out:
            options = "--chunksize", 500_000, "--frq", "AF1", "--out", f"{out}/munged"
            munged, _ = in_a_new_process(munge, *files, *options)
    yield Timing(task, size, seconds, "munge_sumstats.py", munged, note)
    formatted = r_seconds(
        "library(MRAPSS); library(readr); library(data.table); setDTthreads(1)",
        f"""format_data(
            read_tsv('{folder}/exposure.tsv.gz', num_threads = 1, lazy = FALSE),
            snps.merge = fread('{folder}/snplist', data.table = FALSE),
            snps.remove = NULL,
            b_col = 'BETA', se_col = 'SE', freq_col = 'AF1', p_col = 'P', n_col = 'N')""",
    )
    yield Timing(task, size, seconds, "MRAPSS::format_data", formatted, note)


def pair(folder: Path) -> Iterator[Timing]:
    """As a worker does it, once the files are cleaned and clumped."""
    traits = {name: str(folder / f"{name}.tsv.gz") for name in ("exposure", "outcome")}
    design, engine = RealGwas(traits=traits), SumstatsEngine(Genotypes(path=folder / "panel"))
    methods = [builtin_methods()[name] for name in METHODS.split()]
    selections = [REAL_SELECTION.overridden_by(method.real_instruments) for method in methods]
    engine.prepare([design], selections)
    notes = {}

    def fit_all() -> None:
        start = cpu_now()
        (replicate,) = engine.simulate([Cell(design, 0, 1)])
        shared = replicate.facts["n_shared_snps"]
        notes["join"] = f"joining {shared:,} SNPs and LDSC {cpu_now() - start:.2f} s"
        for method, selection in zip(methods, selections, strict=True):
            start = cpu_now()
            row = fit(method, replicate.view(method.view, selection), {}, seed=1)
            seconds, used = cpu_now() - start, f"{row['n_instruments']:.0f} SNPs, {row['status']}"
            notes[method.name] = f"{method.name} {seconds:.2f} s ({used})"

    seconds = cpu_seconds(fit_all)
    yield Timing("A pair, ten methods", "1.2 million SNPs", seconds, note="; ".join(notes.values()))


def measure() -> Iterator[Timing]:
    def build(folder: Path) -> None:
        in_a_new_process(sys.executable, "-m", __name__, folder)

    # A child's peak of memory starts at its parent's, so this process stays small until then.
    folder = cached("benchmarks/sumstats-1", build)
    yield from reading(folder)
    yield from pair(folder)


if __name__ == "__main__":
    write_study(Path(sys.argv[1]))
