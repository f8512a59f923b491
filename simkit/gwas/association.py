"""Linear GWAS of many traits at once, with the answers of `plink2 --glm`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from simkit.genotypes.counts import DOSAGE, sum_over_uncalled
from simkit.genotypes.panel import Panel, Sample
from simkit.genotypes.products import sum_over_people
from simkit.support.arrays import Flags, Floats

TILE = 20_000
"""SNPs with missing calls are put right so many at a time, since each takes a matrix."""
ROUNDING = 1e-24
"""A trait with less than this share of its squares left is one that the covariates explain."""


@dataclass(frozen=True, eq=False)
class Gwas:
    """One trait's association with each SNP of a panel; NaN where a SNP cannot be tested."""

    beta: Floats
    """Per copy of allele 1."""
    se: Floats
    n: Floats
    frequency: Floats


def associate(
    panel: Panel, people: range, traits: Floats, covariates: Floats | None = None
) -> list[Callable[[], Gwas]]:
    """Regress each trait on each SNP, an intercept and the covariates.

    `traits` and `covariates` have a row for each, and a column for each of `people`. A SNP is
    tested on those who have a call for it, and whose trait and covariates are not NaN. The
    passes through the genotypes are made here; a trait's table is made when it is called for.
    """
    covariates = np.empty((0, len(people))) if covariates is None else covariates
    measured = np.isfinite(traits) & np.isfinite(covariates).all(axis=0)
    alike: dict[bytes, list[int]] = {}
    for trait, members in enumerate(measured):
        alike.setdefault(members.tobytes(), []).append(trait)
    groups = list(alike.values())
    memberships = measured[[group[0] for group in groups]]
    bases = [_basis(members, covariates) for members in memberships]

    residuals = np.where(measured, traits, 0)
    for group, basis in zip(groups, bases, strict=True):
        # Trait by trait, since the rounding of a matrix product would depend on the batch.
        for trait in group:
            residual, explained = residuals[trait], residuals[trait] @ basis
            residual -= basis @ explained
            if residual @ residual < ROUNDING * (explained @ explained):
                residual[:] = 0
    columns = np.vstack([residuals, *(basis.T[1:] for basis in bases)], dtype=np.float32)
    ends = np.cumsum([len(traits), *(basis.shape[1] - 1 for basis in bases)])
    # Every column sums to 0, so centring the dosages changes nothing but spares float32's digits.
    levels = DOSAGE - panel.sample(people).mean[:, None]
    sums = sum_over_people(panel.patterns, people, columns, levels)
    gy, *g_covariates = np.split(sums, ends[:-1])

    tables: dict[int, Callable[[], Gwas]] = {}
    parts = zip(groups, panel.samples(people, memberships), bases, g_covariates, strict=True)
    for group, sample, basis, g_covariate in parts:
        scan = _Scan(panel, people, sample, basis, g_covariate, [residuals[n] for n in group])
        tables |= {trait: partial(scan.table, at, gy[trait]) for at, trait in enumerate(group)}
    return [tables[trait] for trait in range(len(traits))]


def _basis(members: Flags, covariates: Floats) -> Floats:
    """People × terms: orthonormal, the intercept first, and 0 for those who are not members."""
    centred = covariates[:, members] - covariates[:, members].mean(axis=1, keepdims=True)
    scale = np.linalg.norm(centred, axis=1, keepdims=True)
    directions, sizes, _ = np.linalg.svd((centred / np.where(scale, scale, 1)).T, False)
    basis = np.zeros((len(members), 1 + np.count_nonzero(sizes > 1e-8)))
    basis[members, 0] = members.sum() ** -0.5
    basis[members, 1:] = directions[:, sizes > 1e-8]
    return basis


class _Scan:
    """The sums behind the GWAS of traits that the same people have, net of the covariates."""

    def __init__(
        self,
        panel: Panel,
        people: range,
        sample: Sample,
        basis: Floats,
        g_covariates: Floats,
        residuals: list[Floats],
    ) -> None:
        self.sample, self.yy = sample, [residual @ residual for residual in residuals]
        df = sample.n_called - basis.shape[1] - 1
        g_basis = np.column_stack(
            [sample.n_called * sample.mean * basis[:, 0].max(), g_covariates.T]
        )
        squares = sample.n_called * (sample.sd**2 + sample.mean**2)
        gg = squares - np.sum(g_basis**2, axis=1)

        self.incomplete = np.flatnonzero(sample.n_called < np.count_nonzero(basis[:, 0]))
        self.gy_lost, self.yy_lost = np.zeros((2, len(residuals), len(self.incomplete)))
        for start in range(0, len(self.incomplete), TILE):
            part = slice(start, start + TILE)
            snps = self.incomplete[part]
            uncalled = partial(sum_over_uncalled, panel.packed, snps, people.start)
            fitted, self.gy_lost[:, part], self.yy_lost[:, part] = _among_called(
                uncalled, basis, g_basis[snps], residuals
            )
            gg[snps] = squares[snps] - fitted
        self.gg = np.where((gg > 1e-6 * squares) & (df > 0), gg, np.nan)
        self.df_gg = df * self.gg

    def table(self, trait: int, gy: Floats) -> Gwas:
        gy = gy.astype(float)
        gy[self.incomplete] -= self.gy_lost[trait]
        beta = gy / self.gg
        residual = self.yy[trait] - beta * gy
        residual[self.incomplete] -= self.yy_lost[trait]
        residual[residual <= 0] = np.nan
        se = np.sqrt(residual / self.df_gg)
        return Gwas(beta, se, self.sample.n_called, self.sample.frequency)


def _among_called(
    uncalled: Callable[[Floats], Floats], basis: Floats, g_basis: Floats, residuals: list[Floats]
) -> tuple[Floats, Floats, Floats]:
    """What the covariates explain of each SNP's g'g, and what g'y and y'y lose (traits × SNPs).

    Without the people who lack a call, the basis is no longer orthonormal, nor are the residuals
    orthogonal to it. `uncalled` sums over those few people, which puts both right.
    """
    lost_gram = np.stack([uncalled(basis * term[:, None]) for term in basis.T], axis=1)
    inverse = np.linalg.pinv(np.eye(basis.shape[1]) - lost_gram, hermitian=True)
    g_fit = np.einsum("sij,sj->si", inverse, g_basis)

    by_person = np.column_stack(residuals)
    y_basis = np.stack([-uncalled(by_person * term[:, None]).T for term in basis.T], axis=2)
    refitted = [np.einsum("si,sij,sj->s", each, inverse, each) for each in y_basis]
    yy_lost = uncalled(by_person**2).T + refitted
    return np.sum(g_fit * g_basis, axis=1), np.sum(y_basis * g_fit, axis=2), yy_lost
