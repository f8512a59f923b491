"""Traits, GWAS and clumping beside PLINK at its best, and GWAS without people beside GWASBrewer."""

import shutil
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import simkit
from benchmarks.harness import Timing, cpu_now, r_seconds
from simkit.designs.mr_apss import MrApssDesign
from simkit.engines.contract import Cell, builtin_engines
from simkit.genotypes.factors import ld_factors
from simkit.genotypes.ld import LD_PEOPLE, correlations
from simkit.methods.contract import builtin_methods
from simkit.scenario.genotypes import Genotypes
from simkit.support.discovery import bundled
from simkit.support.selection import Selection
from simkit.support.yaml_files import read_yaml

SELECTIONS = Selection(), Selection(p_threshold=5e-4), Selection(p_threshold=1e-3, r2=0.1)
PAPER_METHODS = (
    "ivw divw raps egger mrmix cml-ma-dp weighted-median weighted-mode cause mr-apss "
    "tsls tsht genius genius-mawii"
)
BATCH = 50
PAPER = "47,049 SNPs, 2 × 20,000 people"


def prepared(engine, genotypes, design):
    made = builtin_engines()[engine](Genotypes(**genotypes))
    made.prepare([design], [])
    return made


def per_replicate(engine, design, count, use):
    def batch(first, last):
        for replicate in engine.simulate([Cell(design, n, 1) for n in range(first, last)]):
            use(replicate)

    batch(count, count + 1)
    size, start = engine.batch_size(design), cpu_now()
    for first in range(0, count, size):
        batch(first, min(first + size, count))
    return (cpu_now() - start) / count


def clump_thrice(replicate):
    for selection in SELECTIONS:
        replicate.view(simkit.Instruments, selection)


def plink_seconds(panel, design, *, tuned):
    """A replicate's scoring, GWAS and clumping, with 50 replicates to a call.

    If `tuned`, PLINK gets each study's genotypes ready in its own format, and clumps on 5,000
    people as we do. Otherwise each call reads the panel's .bed.
    """
    if not (shutil.which("plink2") and shutil.which("plink1.9")):
        return None
    spent = dict.fromkeys(("untimed", "score", "glm", "clump"), 0.0)
    with tempfile.TemporaryDirectory() as scratch:

        def call(step, program, *arguments):
            start, words = cpu_now(), [program, *map(str, arguments), "--threads", "1"]
            subprocess.run(words, cwd=scratch, check=True, capture_output=True)
            spent[step] += cpu_now() - start

        def write(table, name, header=False):
            table.to_csv(f"{scratch}/{name}", sep="\t", header=header, index=False)

        def genotypes(name, people, make, read):
            write(people, name)
            source = "--bfile", panel.prefix, "--keep", name
            if tuned:
                call("untimed", "plink2", *source, make, "--out", name)
            return (read, name) if tuned else source

        drawn = [design.genetics(panel.n_snps, Cell(design, n, 1).stream) for n in range(BATCH)]
        for study in design.studies:
            name, people = study.name, panel.people.iloc[study.people]
            source = *genotypes(name, people, "--make-pgen", "--pfile"), "--out", name
            effects = np.array([each.effects[study.trait] for each in drawn]) / panel.sample().sd
            write(panel.variants[["snp", "allele_1"]].join(pd.DataFrame(effects.T)), "effects")
            columns = "cols=scoresums", "--score-col-nums", f"3-{BATCH + 2}"
            call("score", "plink2", *source, "--score", "effects", *columns)
            scores = pd.read_csv(f"{scratch}/{name}.sscore", sep="\t").filter(like="_SUM")
            traits = scores + np.random.default_rng(1).normal(0, 0.5**0.5, scores.shape)
            write(people.reset_index(drop=True).rename(columns=str.upper).join(traits), "y", True)
            columns = "allow-no-covars", "cols=chrom,beta,se,p"
            call("glm", "plink2", *source, "--pheno", "y", "--glm", *columns)

        source = genotypes("ld", panel.people.head(LD_PEOPLE), "--make-bed", "--bfile")
        clumped = sorted(Path(scratch).glob("exposure.*.glm.linear"))[:5]
        for gwas, each in product(clumped, SELECTIONS):
            limits = "--clump-p1", each.p_threshold, "--clump-p2", each.p_threshold
            options = *limits, "--clump-r2", each.r2, "--clump-kb", 1000, "--clump-snp-field", "ID"
            call("clump", "plink1.9", *source, "--clump", gwas, *options)
    return spent["score"] / BATCH, spent["glm"] / BATCH, spent["clump"] / len(clumped)


def gwasbrewer_seconds(panel):
    """`sim_mv` on the same LD blocks, given their eigendecompositions."""
    edges = ld_factors(panel).edges
    with tempfile.NamedTemporaryFile() as file:
        for snps in np.split(panel.snp, edges[1:-1]):
            file.write(correlations(panel, snps).tobytes())
        file.flush()
        setup = f"""library(GWASBrewer); file <- file("{file.name}", "rb")
            sizes <- c({",".join(map(str, np.diff(edges)))})
            blocks <- lapply(sizes, function(k) matrix(readBin(file, "double", k * k), k))
            spectra <- lapply(blocks, function(block) {{
                each <- eigen(block, symmetric = TRUE)
                each$values <- pmax(each$values, 1e-6)
                each }})"""
        call = f"""sim_mv(N = matrix(c(2e4, 1e4, 1e4, 2e4), 2), J = {panel.n_snps}, h2 = 0.5,
            pi = 1, G = matrix(c(0, 0, 0.2, 0), 2), R_LD = blocks, R_LD_eigen = spectra,
            af = rep(0.25, {panel.n_snps}))"""
        return r_seconds(setup, call, budget=4)


def measure():
    design = MrApssDesign()
    people = prepared("individual", {"name": "biobank"}, design)
    seconds = per_replicate(people, design, 300, clump_thrice)
    for peer, tuned in (("PLINK on the .bed", False), ("PLINK, tuned", True)):
        plink = plink_seconds(people.panel(design), design, tuned=tuned)
        steps = "score {:.2f}, glm {:.2f}, clump {:.2f}".format(*plink) if plink else ""
        yield Timing("Traits, GWAS, 3 clumpings", PAPER, seconds, peer, plink and sum(plink), steps)

    with tempfile.TemporaryDirectory() as out:
        scenario = {"design": "mr-apss", "methods": PAPER_METHODS.split()}
        simkit.run(scenario, out=f"{out}/warm", replicates=1, jobs=1, progress=False)
        start = cpu_now()
        simkit.run(scenario, out=f"{out}/run", replicates=256, jobs=1, progress=False)
        seconds = (cpu_now() - start) / 256
    peer = "Tuned PLINK's GWAS and clumping alone"
    note = "a whole run of 256, start-up and report included"
    yield Timing("Replicate with 14 methods", PAPER, seconds, peer, plink and sum(plink[1:]), note)

    summary = prepared("summary", {"name": "biobank"}, design)
    seconds = per_replicate(summary, design, 100, lambda replicate: replicate.snps)
    peer = gwasbrewer_seconds(summary.panel(design))
    yield Timing("Both GWAS, `engine: summary`", PAPER, seconds, "GWASBrewer `sim_mv`", peer)

    design = MrApssDesign(**read_yaml(bundled("scenarios")["whole-genome"])["parameters"])
    methods = builtin_methods()

    def fit_both(replicate):
        for name, p in (("ivw", 5e-8), ("mr-apss", 5e-5)):
            methods[name](replicate.view(simkit.Instruments, Selection(p_threshold=p)))

    seconds = per_replicate(prepared("summary", {"name": "genome"}, design), design, 5, fit_both)
    size = "1.2 million SNPs, N = 1,000,000"
    yield Timing("`engine: summary`, clumping, LDSC, IVW, MR-APSS", size, seconds)
