"""Linear GWAS of many traits at once, with the answers of `plink2 --glm`."""

from dataclasses import dataclass

import numpy as np

from simkit.genotypes.counts import sum_over_uncalled
from simkit.genotypes.panel import Panel, Sample
from simkit.genotypes.products import DOSAGE, sum_over_people
from simkit.support.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Gwas:
    """One trait's association with each SNP of a panel; NaN where a SNP cannot be tested."""

    beta: Floats
    """Per copy of allele 1."""
    se: Floats
    n: Floats
    frequency: Floats


@dataclass(frozen=True, eq=False)
class Scan:
    """The sums behind the GWAS of several traits, net of the covariates. Index it by trait."""

    sample: Sample
    gg: Floats
    gy: Floats
    yy: Floats
    incomplete: Integers
    """The SNPs with missing calls, for which `yy` is less by `yy_lost`."""
    yy_lost: Floats
    df: Floats

    def __getitem__(self, trait: int) -> Gwas:
        gy = self.gy[trait].astype(float)
        beta = gy / self.gg
        residual = self.yy[trait] - beta * gy
        residual[self.incomplete] -= self.yy_lost[trait]
        se = np.sqrt(np.where(residual > 0, residual, np.nan) / (self.df * self.gg))
        return Gwas(beta, se, self.sample.n_called, self.sample.frequency)


def associate(
    panel: Panel, people: range, traits: Floats, covariates: Floats | None = None
) -> Scan:
    """Regress each trait on each SNP, an intercept and the covariates.

    `traits` and `covariates` have a row for each, and a column for each of `people`. A SNP is
    tested on those who have a call for it.
    """
    sample = panel.sample(people)
    intercept = np.ones((1, len(people)))
    design = intercept if covariates is None else np.vstack([intercept, covariates])
    basis = np.linalg.qr(design.T)[0]
    # Trait by trait, since the rounding of a matrix product would depend on the batch.
    residuals = np.array([trait - basis @ (trait @ basis) for trait in traits])

    gy = sum_over_people(panel.packed, people, residuals, DOSAGE)
    g_basis = np.empty((panel.n_snps, len(design)))
    g_basis[:, 0] = sample.n_called * sample.mean * basis[0, 0]
    g_basis[:, 1:] = sum_over_people(panel.packed, people, basis.T[1:], DOSAGE).T
    squares = sample.n_called * (sample.sd**2 + sample.mean**2)
    gg = squares - np.sum(g_basis**2, axis=1)

    # Without the people who lack a call, the basis is no longer orthonormal, nor the residuals
    # orthogonal to it. Sums over those few people put both right.
    snps = np.flatnonzero(sample.n_called < len(people))
    yy_lost = np.zeros((len(traits), len(snps)))
    if len(snps):

        def uncalled(left: Floats, right: Floats) -> Floats:
            values = (left[:, :, None] * right[:, None, :]).reshape(len(people), -1)
            sums = sum_over_uncalled(panel.packed, snps, people.start, np.ascontiguousarray(values))
            return sums.reshape(len(snps), left.shape[1], right.shape[1])

        inverse = np.linalg.pinv(np.eye(len(design)) - uncalled(basis, basis), hermitian=True)
        g_fit = np.einsum("sij,sj->si", inverse, g_basis[snps])
        gg[snps] = squares[snps] - np.sum(g_fit * g_basis[snps], axis=1)
        y_basis = -uncalled(residuals.T, basis)
        yy_lost = uncalled(residuals.T**2, intercept.T)[:, :, 0].T
        for trait in range(len(traits)):
            lost = y_basis[:, trait].copy()
            gy[trait, snps] -= np.sum(g_fit * lost, axis=1)
            yy_lost[trait] += np.einsum("si,sij,sj->s", lost, inverse, lost)

    df = sample.n_called - len(design) - 1
    testable = (gg > 1e-6 * squares) & (df > 0)
    yy = np.array([residual @ residual for residual in residuals])
    return Scan(sample, np.where(testable, gg, np.nan), gy, yy, snps, yy_lost, df)
