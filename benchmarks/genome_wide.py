"""MR-APSS, CAUSE and LCV beside their authors' R code, which takes about ten minutes.

The peers are the R packages MRAPSS and cause, and LCV's scripts in the folder that the
environment variable LCV_R names.
"""

import os
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.harness import Timing, cpu_seconds, r_seconds
from simkit.methods.genome_wide.cause import cause
from simkit.methods.genome_wide.lcv import lcv
from simkit.methods.genome_wide.mr_apss import jackknife, mr_apss
from simkit.views import GenomeWide
from tests.methods.genome_wide import cases

CASE = "gw-apss-causal"
READ = f'd <- read.delim("{cases.FOLDER / CASE}.tsv.gz"); se <- 1 / sqrt(d$N)'


def r_matrix(values: list[list[float]]) -> str:
    return f"matrix(c({', '.join(map(str, np.ravel(values)))}), 2)"


def mr_apss_alone(case: str, count: int) -> Timing:
    path, inputs = cases.FOLDER / f"{case}.tsv", cases.EXPECTED[case]["inputs"]
    data = cases.instruments_from(path, inputs).take(np.arange(count))
    setup = f"""library(MRAPSS); d <- head(read.delim("{path}"), {count})
        names(d)[2:6] <- c("b.exp", "se.exp", "b.out", "se.out", "pval.exp")"""
    call = f"MRAPSS(d, C = {r_matrix(inputs['C'])}, Omega = {r_matrix(inputs['Omega'])})"
    ours = cpu_seconds(lambda: mr_apss(replace(data)))
    return Timing("mr-apss", f"{count} instruments", ours, "MRAPSS", r_seconds(setup, call))


def mr_apss_with_regression() -> Timing:
    setup = f"""library(MRAPSS); {READ}
        trait <- function(z) data.frame(SNP = d$SNP, A1 = "A", A2 = "G", Z = z, N = d$N,
                                        chi2 = z^2, P = 2 * pnorm(-abs(z)))"""
    call = f"""
        p <- est_paras(trait(d$z.exposure), trait(d$z.outcome), M = nrow(d),
                       ld = d[c("SNP", "CHR", "BP", "L2")])
        chosen <- p$dat[p$dat$SNP %in% d$SNP[d$clump.apss == 1], ]
        chosen$Threshold <- {cases.EXPECTED[CASE]["inputs"]["threshold"]}
        MRAPSS(chosen, C = p$C, Omega = p$Omega)"""
    data = cases.reference(CASE)
    ours = cpu_seconds(lambda: fresh_mr_apss(data))
    size = "47,049 SNPs, 302 instruments"
    return Timing("mr-apss with its regression", size, ours, "MRAPSS", r_seconds(setup, call))


def fresh_mr_apss(data: GenomeWide) -> object:
    return mr_apss(replace(data.instruments, find_background=lambda: replace(data).background))


def cause_on(count: int) -> Timing:
    setup = f"""library(cause); {READ}; RcppParallel::setThreadOptions(numThreads = 1); set.seed(1)
        x <- new_cause_data(data.frame(
            snp = d$SNP, beta_hat_1 = d$z.exposure * se, seb1 = se, A1 = "A", A2 = "G",
            beta_hat_2 = d$z.outcome * se, seb2 = se))
        chosen <- head(d$SNP[d$clump.cause == 1], {count})"""
    call = "cause(x, est_cause_params(x, x$snp), chosen, force = TRUE)"
    data = cases.reference(CASE, "clump.cause")
    variants = data.instruments.take(np.arange(count))
    ours = cpu_seconds(lambda: cause(replace(data, find_instruments=lambda _: replace(variants))))
    return Timing("cause", f"47,049 SNPs, {count} variants", ours, "cause", r_seconds(setup, call))


def real_sized_pair() -> Iterator[Timing]:
    snps = 1_200_000
    n = 300_000 * np.random.default_rng(1).uniform(0.5, 1, (2, snps))
    data, _ = cases.simulated(1, snps=snps, n=n, h2=0.1, foreground=0.05, share=0.003)
    chosen = np.argsort(data.pvalue_exposure)
    for name, count, call in [
        ("mr-apss with its regression", 1300, fresh_mr_apss),
        ("mr-apss-jackknife", 1300, jackknife),
        ("cause", 5000, cause),
        ("lcv", 0, lcv),
    ]:
        z, sizes = (data.z_exposure, data.z_outcome), (data.n_exposure, data.n_outcome)
        view = cases.genome_wide(z, sizes, data.ld_score, chosen[:count])
        seconds = cpu_seconds(lambda call=call, view=view: call(replace(view)))
        size = "1.2 million SNPs" + (f", {count:,} selected" if count else "")
        yield Timing(name, size, seconds, note="N varies by SNP")


def measure() -> Iterator[Timing]:
    data = cases.reference(CASE)
    folder, peer = os.environ.get("LCV_R"), None
    if folder:
        setup = f'{READ}; setwd(Sys.getenv("LCV_R")); source("RunLCV.R")'
        peer = r_seconds(setup, "RunLCV(d$L2, d$z.exposure, d$z.outcome)")
    yield Timing("lcv", "47,049 SNPs", cpu_seconds(lambda: lcv(replace(data))), "LCV", peer)
    seconds = cpu_seconds(lambda: jackknife(replace(data)))
    yield Timing("mr-apss-jackknife", "47,049 SNPs, 302 instruments", seconds)
    yield from real_sized_pair()
    yield mr_apss_alone("iv60-causal", 60)
    yield mr_apss_alone("iv1200-negative", 400)
    yield from map(cause_on, (60, 400))
    yield mr_apss_with_regression()
