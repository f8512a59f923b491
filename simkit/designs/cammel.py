"""The study of the CaMMEL paper: which of a locus's genes carry its effect to a trait?"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from simkit.designs.contract import Design, Streams, design
from simkit.genotypes.blocks import Block
from simkit.support.arrays import Flags, Floats, Integers
from simkit.support.errors import InputError
from simkit.support.models import Share

BIAS_VARIANCE = 10
"""Of the polygenic effects about their mean of ±1."""
ROUNDING = 1e-12
MIN_PEOPLE = 10


@dataclass(frozen=True, eq=False)
class Phenotypes:
    """One draw for all the panel's people. Matrices have a row for each gene."""

    trait: Floats
    expression: Floats
    beta: Floats
    missing: Flags
    eqtls: Integers
    """Genes × `n_eqtls`: the places of their SNPs in the block."""
    genetic: Floats
    """The true genetic part of expression, of missing genes too."""
    noise: Floats
    confounder: Floats
    mediated: Floats


@dataclass(frozen=True)
class Samples:
    """Who is in each study, as ranges of the panel's people."""

    expression: range
    trait: range
    reference: range

    @property
    def both(self) -> range:
        return range(self.trait.start, self.expression.stop)


@design("cammel")
class Cammel(Design):
    """Genes of one LD block, a few of which mediate its effect on a trait."""

    engines = ("locus",)
    default_genotypes = "blocks"

    n_genes: int = Field(100, ge=1, le=2000)
    """Genes in the locus."""
    n_causal: int = Field(1, ge=0)
    """Genes that affect the trait."""
    n_eqtls: int = Field(3, ge=1)
    """SNPs that affect each gene."""
    missing_fraction: Share = 0
    """The share of genes, causal or not, whose measured expression has no genetic part."""
    h2_expression: Share = 0.3
    """The share of each gene's variance that its eQTLs explain."""
    h2_mediated: Share = 0.2
    """The share of the trait's variance that comes through the causal genes."""
    confounder: Literal["nongenetic", "polygenic"] = "nongenetic"
    """Independent of the genotypes, or a directional effect of every SNP."""
    u_expression: Share = 0.3
    """The share of each gene's variance that the confounder explains."""
    u_trait: Share = 0.3
    """The share of the trait's variance that the confounder explains."""
    variance_model: Literal["symmetric", "asymmetric"] = "symmetric"
    """Whether only a gene's genetic part reaches the trait, or its noise too."""
    cis_window_kb: float | None = Field(None, gt=0)
    """How far either side of a gene its eQTLs lie. By default, anywhere in the block."""
    n_expression: int | None = Field(None, ge=MIN_PEOPLE)
    """People in the eQTL study. By default, all who are not in the reference sample."""
    n_trait: int | None = Field(None, ge=MIN_PEOPLE)
    """People in the GWAS. By default, all who are not in the reference sample."""
    n_overlap: int | None = Field(None, ge=0)
    """People in both studies. By default, all of the smaller one."""
    n_reference: int | None = Field(None, ge=MIN_PEOPLE)
    """People in neither study, who give the methods their LD. By default it is the GWAS's own."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        for first, second in ("h2_expression", "u_expression"), ("h2_mediated", "u_trait"):
            if (total := getattr(self, first) + getattr(self, second)) > 1 + ROUNDING:
                raise ValueError(
                    f"{first} + {second} is {total:g}, which leaves a negative residual variance; "
                    "lower one until they sum to 1 or less"
                )
        if self.n_causal > self.n_genes:
            raise ValueError(f"n_causal ({self.n_causal}) must not exceed n_genes ({self.n_genes})")
        if self.h2_mediated and not self.n_causal:
            raise ValueError("with n_causal 0 nothing is mediated; set h2_mediated to 0 too")
        passed_on = self.h2_expression if self._symmetric else 1 - self.u_expression
        if self.h2_mediated and passed_on <= 0:
            raise ValueError(
                "with h2_expression 0 these genes have nothing to pass on to the trait; raise it, "
                "or set h2_mediated to 0"
            )
        for study in "n_expression", "n_trait":
            if (self.n_overlap or 0) > (size := getattr(self, study) or np.inf):
                raise ValueError(
                    f"n_overlap ({self.n_overlap:,}) must not exceed {study} ({size:,})"
                )
        return self

    @property
    def _symmetric(self) -> bool:
        return self.variance_model == "symmetric"

    def null(self) -> Self:
        return self.model_copy(update={"h2_mediated": 0.0})

    def samples(self, n_people: int) -> Samples:
        """Share out a panel: the eQTL study first, then the GWAS, and the reference sample last."""
        apart = self.n_reference or 0
        everyone = max(n_people - apart, MIN_PEOPLE, self.n_overlap or 0)
        n_expression, n_trait = self.n_expression or everyone, self.n_trait or everyone
        overlap = min(n_expression, n_trait) if self.n_overlap is None else self.n_overlap
        trait = range(n_expression - overlap, n_expression - overlap + n_trait)
        if trait.stop + apart > n_people:
            raise InputError(
                f"n_expression {n_expression:,} + n_trait {n_trait:,} − n_overlap {overlap:,} + "
                f"n_reference {apart:,} is {trait.stop + apart:,} people, and the panel has "
                f"{n_people:,}. Make the studies smaller, or set genotypes.people"
            )
        reference = range(n_people - apart, n_people) if apart else trait
        return Samples(range(n_expression), trait, reference)

    def windows(self, position: Integers) -> tuple[Integers, Integers]:
        """The first SNP and the SNP count of each window that a gene may have."""
        reach = 1000 * (self.cis_window_kb or np.inf)
        first = np.searchsorted(position, position - reach)
        size = np.searchsorted(position, position + reach, side="right") - first
        if size.max() < self.n_eqtls:
            where = f"cis_window_kb {self.cis_window_kb:g}" if self.cis_window_kb else "the block"
            raise InputError(
                f"n_eqtls is {self.n_eqtls:,}, but in one block at most {size.max():,} SNPs lie "
                f"within {where}. Ask for fewer eQTLs, or give them more room"
            )
        return first[size >= self.n_eqtls], size[size >= self.n_eqtls]

    def draw(self, block: Block, stream: Streams) -> Phenotypes:
        """Expression and the trait, by the seven steps of the paper's section IV."""
        shape = self.n_genes, block.n_people
        eqtls = self._eqtls(block, stream("eqtls"))
        alpha = stream("alpha").standard_normal(eqtls.shape)
        genetic = _scaled(block.scores(eqtls, alpha), self.h2_expression)
        noise = _normal(stream("delta"), 1 - self.h2_expression - self.u_expression, shape)

        rng = stream("beta")
        causal = rng.permutation(self.n_genes)[: self.n_causal]
        beta = np.zeros(self.n_genes)
        if self.h2_mediated:
            beta[causal] = rng.standard_normal(self.n_causal)
        passed_on = genetic[causal] if self._symmetric else genetic[causal] + noise[causal]
        if self.h2_mediated:
            beta *= np.sqrt(self.h2_mediated / np.var(beta[causal] @ passed_on))
        mediated = beta[causal] @ passed_on
        mediated -= mediated.mean()

        confounder = self._confounder(block, stream("confounder"))
        signs = stream("signs").choice([-1.0, 1.0], 1 + self.n_genes)
        rng = stream("missing")
        missing = rng.permutation(self.n_genes) < round(self.missing_fraction * self.n_genes)
        expression = genetic.copy()
        expression[missing] = _normal(rng, self.h2_expression, (missing.sum(), block.n_people))
        expression += noise
        expression += np.outer(signs[1:] * np.sqrt(self.u_expression), confounder)
        trait = mediated + signs[0] * np.sqrt(self.u_trait) * confounder
        trait += _normal(stream("epsilon"), 1 - self.h2_mediated - self.u_trait, trait.shape)
        return Phenotypes(
            trait, expression, beta, missing, eqtls, genetic, noise, confounder, mediated
        )

    def _eqtls(self, block: Block, rng: np.random.Generator) -> Integers:
        first, size = self.windows(block.position)
        places = rng.integers(len(first), size=self.n_genes)
        return np.array(
            [first[at] + rng.choice(size[at], self.n_eqtls, replace=False) for at in places]
        )

    def _confounder(self, block: Block, rng: np.random.Generator) -> Floats:
        if self.confounder == "nongenetic":
            return _scaled(rng.standard_normal(block.n_people), 1)
        gamma = rng.choice([-1, 1]) + _normal(rng, BIAS_VARIANCE, (1, block.n_snps))
        return _scaled(block.scores(np.arange(block.n_snps)[None], gamma)[0], 1)


def _normal(rng: np.random.Generator, variance: float, shape: tuple[int, ...]) -> Floats:
    return rng.standard_normal(shape) * np.sqrt(max(variance, 0))


def _scaled(values: Floats, variance: float) -> Floats:
    """Each row centred, at exactly this variance."""
    values = values - values.mean(axis=-1, keepdims=True)
    values *= np.sqrt(variance / np.mean(values**2, axis=-1, keepdims=True))
    return values
