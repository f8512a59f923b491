"""CaMMEL at the paper's scale, beside the authors' zqtl package (1.3.5)."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Timing, cpu_seconds, r_seconds
from simkit.designs.cammel import Cammel
from simkit.engines.contract import Cell
from simkit.engines.locus import LocusEngine
from simkit.genotypes.spectrum import LDBlock
from simkit.methods.contract import builtin_methods
from simkit.scenario.genotypes import Genotypes
from simkit.support.selection import Selection
from simkit.views import Locus

# The options are those of the mediation example in zqtl's manual, with a small start.
SETUP = """
    library(zqtl)
    setwd("{folder}")
    X <- read.plink("locus")$BED
    gwas <- as.matrix(read.delim("gwas.tsv", row.names = 1))
    eqtl <- as.matrix(read.delim("eqtl.tsv", row.names = 1))
    unit <- function(z) z * 0 + 1
    options <- list(pi = 0, tau = -4, gammax = 1000, vbiter = 3000, tol = 1e-8, jitter = 0.001,
                    eigen.tol = 0.01, verbose = FALSE, rseed = 1)
"""
MEDIATION = """fit <- fit.med.zqtl(gwas, unit(gwas), eqtl, unit(eqtl), X, options = options,
                                   do.direct.estimation = {direct})"""
# zqtl has no projection, so it is assembled from the paper's Eq. 11 and two of its routines.
PROJECTION = """
    here <- take.ld.svd(X, eigen.tol = 0.01)
    X0 <- read.plink("independent")$BED
    z0 <- crossprod(scale(X0), here$U %*% (here$V.t %*% cbind(gwas, eqtl) / c(here$D)))
    z0 <- z0 / sqrt(nrow(X))
    factors <- fit.zqtl.factorize(z0, unit(z0), X0, k = 10,
                                  options = modifyList(options, list(jitter = 0.1)))
    on <- factors$param.right$lodds[1, ] > 0
    u <- factors$param.left$theta[, on, drop = FALSE] %*% factors$param.right$theta[1, on]
    adjusted <- gwas - crossprod(scale(X), u) / sqrt(nrow(X))
    fit <- fit.zqtl.vanilla(adjusted, unit(gwas), X, univar.C = eqtl, options = options)
"""
ZQTL = {
    "cammel-naive": MEDIATION.format(direct="FALSE"),
    "cammel-factorization": MEDIATION.format(direct="TRUE"),
    "cammel-projection": PROJECTION,
}


def measure() -> Iterator[Timing]:
    engine, design = LocusEngine(Genotypes(name="blocks")), Cammel()
    engine.prepare([design], [])
    methods = {name: each for name, each in builtin_methods().items() if each.view is Locus}
    (replicate,) = engine.simulate([Cell(design, 0, seed=1)])
    locus = replicate.view(Locus, Selection())
    size = f"{engine.blocks.n_people} people, {len(locus.snp):,} SNPs, {len(locus.genes)} genes"

    def whole_replicates() -> None:
        for each in engine.simulate([Cell(design, number, seed=1) for number in range(12)]):
            for method in methods.values():
                method(each.view(Locus, Selection()))

    yield Timing("Replicate, seven methods", size, cpu_seconds(whole_replicates) / 12)
    yield Timing(
        "Decompose a block", size, cpu_seconds(lambda: LDBlock.decompose(locus.block.calls))
    )
    z, whitened = locus.find_z(), locus.whitened
    yield Timing("Whiten a user's z-scores", size, cpu_seconds(lambda: locus.block.whiten(z)))

    with tempfile.TemporaryDirectory() as folder:
        replicate.export(Path(folder), Selection())
        for name, call in ZQTL.items():
            # A fresh view each time, so that each fit pays for its own centring.
            seconds = cpu_seconds(
                lambda name=name: methods[name](replace(locus, find_whitened=lambda: whitened))
            )
            peer = r_seconds(SETUP.format(folder=folder), call)
            yield Timing(name, size, seconds, "zqtl", peer, "from whitened z-scores")
