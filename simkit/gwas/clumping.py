"""Greedy clumping on the panel, as `plink --clump` does it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from simkit.genotypes.counts import LOW_BITS, ONE, Packed, ones
from simkit.genotypes.ld import LD_PEOPLE
from simkit.genotypes.panel import Panel
from simkit.support.arrays import Flags, Floats, Integers, compiled
from simkit.support.selection import Selection

Words = NDArray[np.uint64]
CLUMPING_CODE = "gwas/clumping.py", "genotypes/counts.py", "genotypes/ld.py"
"""For the keys of what is cached from clumps."""


@dataclass(frozen=True, eq=False)
class Clumps:
    index: Integers
    """Which of the SNPs lead a clump, in the order in which the SNPs were given."""
    n_linked: int
    """SNPs that passed the threshold, but are in LD with a stronger one."""
    n_absent: int
    """SNPs that passed the threshold, but are not in the panel."""
    median_p_before: float
    """The median p-value of all that passed the threshold."""
    adjusted_threshold: float
    """The threshold, lowered as far as clumping lowered the median p (Hu et al. 2022, SI 1.6)."""


def clump(panel: Panel, z: Floats, selection: Selection, rows: Integers | None = None) -> Clumps:
    """Keep the strongest SNPs that pass the threshold and are not in LD with one another.

    `rows` places each z-score in the panel, with -1 for a SNP that it lacks; by default they are
    the panel's own. Ranking by z keeps apart p-values that are too small for a float.
    """
    strength = np.abs(z)
    passed = np.flatnonzero(strength >= -ndtri(selection.p_threshold / 2))
    at = passed if rows is None else rows[passed]
    order = np.argsort(at, kind="stable")[np.count_nonzero(at < 0) :]
    present, at = passed[order], at[order]

    strongest_first = np.argsort(-strength[present], kind="stable")
    window = 1000.0 * selection.window_kb
    words = _words(panel.packed, at, min(panel.n_people, LD_PEOPLE))
    leads = _lead(words, panel.coordinate[at], strongest_first, selection.r2, window)
    index = np.sort(present[leads])

    before, after = (_median_p(strength[snps]) for snps in (passed, index))
    threshold = selection.p_threshold * (after / before if 0 < after < before else 1.0)
    return Clumps(index, len(present) - len(index), len(passed) - len(present), before, threshold)


def _median_p(strength: Floats) -> float:
    middle = np.sort(strength)[(len(strength) - 1) // 2 : len(strength) // 2 + 1]
    return float(2 * ndtr(-middle).mean()) if len(strength) else np.nan


@compiled
def _words(packed: Packed, snps: Integers, n_people: int) -> Words:
    """SNPs × 64-bit words of the first people's calls, padded with the code for no call."""
    n_bytes, spare = divmod(n_people, 4)
    padded = np.empty((len(snps), n_bytes // 8 * 8 + 8), np.uint8)
    for place in range(len(snps)):
        row, calls = padded[place], packed[snps[place]]
        for byte in range(n_bytes):
            row[byte] = calls[byte]
        row[n_bytes:] = 0x55
        if spare:
            used = (1 << 2 * spare) - 1
            row[n_bytes] = calls[n_bytes] & used | 0x55 & ~used
    return padded.view(np.uint64)


@compiled
def _lead(words: Words, at: Integers, order: Integers, r2: float, window: float) -> Flags:
    leads = np.zeros(len(at), np.bool_)
    taken = np.zeros(len(at), np.bool_)
    for snp in order:
        if taken[snp]:
            continue
        leads[snp] = taken[snp] = True
        for step in (-1, 1):
            other = snp + step
            while 0 <= other < len(at) and abs(at[other] - at[snp]) <= window:
                if not taken[other]:
                    taken[other] = _haplotype_r2(words[snp], words[other]) >= r2
                other += step
    return leads


@compiled
def _haplotype_r2(first: Words, second: Words) -> float:
    """r² at the likeliest haplotype frequencies, among the people called at both SNPs."""
    n = sum_a = sum_b = product = double = 0
    for word in range(len(first)):
        a, b = first[word], second[word]
        called = ~(a & ~(a >> ONE) | b & ~(b >> ONE)) & LOW_BITS
        # A dosage of allele 2 is one for carrying it, and one more for carrying it twice.
        has_a, has_b = a >> ONE & called, b >> ONE & called
        twice_a, twice_b = has_a & a, has_b & b
        n += ones(called)
        sum_a += ones(has_a | twice_a << ONE)
        sum_b += ones(has_b | twice_b << ONE)
        product += ones(has_a & twice_b | (twice_a & has_b) << ONE)
        double += ones(has_a & ~a & has_b & ~b)
    if not (0 < sum_a < 2 * n and 0 < sum_b < 2 * n):
        return 0.0
    # Phase is known in everyone but the double heterozygotes.
    only_a, only_b = sum_a - product - double, sum_b - product - double
    neither = 2 * (n - double) - product - only_a - only_b
    both = product + _in_phase(float(product), float(only_a), float(only_b), float(neither), double)
    p, q = sum_a / (2 * n), sum_b / (2 * n)
    return (both / (2 * n) - p * q) ** 2 / (p * (1 - p) * q * (1 - q))


@compiled
def _in_phase(both: float, only_a: float, only_b: float, neither: float, double: int) -> float:
    """The likeliest number of double heterozygotes whose two alleles share a haplotype."""
    # The likelihood is stationary at the roots of x³ + bx² + cx + d (Hill 1974).
    b = (both + neither - only_a - only_b - 3 * double) / 2
    c = (both * neither + (only_a + double) * (only_b + double) - double * (both + neither)) / 2
    d = -double * both * neither / 2
    q, r = (b * b - 3 * c) / 9, (2 * b**3 - 9 * b * c + 27 * d) / 54
    if r * r > q**3 or q <= 0:
        root = -np.cbrt(r + np.sign(r) * np.sqrt(r * r - q**3))
        return max(0.0, min(double, root + (q / root if root else 0.0) - b / 3))
    best, best_likelihood = 0.0, -np.inf
    angle = np.arccos(max(-1.0, min(1.0, r / q**1.5)))
    for turn in range(3):
        x = max(0.0, min(double, -2 * np.sqrt(q) * np.cos((angle + 2 * np.pi * turn) / 3) - b / 3))
        phased = (both + x) * (neither + x) + (only_a + double - x) * (only_b + double - x)
        likelihood = double * np.log(phased + 1e-300)
        for known, more in ((both, x), (neither, x), (only_a, double - x), (only_b, double - x)):
            likelihood += known * np.log(known + more + 1e-300)
        if likelihood > best_likelihood:
            best, best_likelihood = x, likelihood
    return best
