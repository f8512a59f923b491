"""The engine of mediation studies: a replicate is one LD block, its genes and a trait."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from simkit.designs.cammel import Cammel, Phenotypes, Samples
from simkit.engines.contract import Cell, Engine, Needs, Replicate
from simkit.genotypes.blocks import Blocks
from simkit.genotypes.fileset import Calls, Fileset, write_fileset
from simkit.genotypes.spectrum import LDBlock, to_snps
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.support.files import whole_file
from simkit.support.selection import Selection
from simkit.views import Locus, Truth
from simkit.views.locus import NO_INDEPENDENT_BLOCK, NOT_OBSERVED, numbered
from simkit.views.view import Kind

PREPARED = 12
"""Blocks that are decomposed before a run. Those of a whole genome wait until they are used."""
TYPICAL_SNPS = 7500
FLAT = 1e-9


@dataclass(frozen=True)
class LocusEngine(Engine[Cammel]):
    """Replicates cycle through the panel's blocks."""

    name = "locus"
    views = (Locus,)
    unused = ("covariates", "populations")

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.genotypes)

    def check(self, design: Cammel) -> None:
        design.samples(self.blocks.n_people)

    def fingerprint(self, design: Cammel) -> str:
        return self.blocks.fingerprint

    def prepare(self, designs: Sequence[Cammel], selections: Sequence[Selection]) -> None:
        for design in {(d.n_eqtls, d.cis_window_kb): d for d in designs}.values():
            for span in self.blocks.spans:
                design.windows(self.blocks.panel.position[span.start : span.stop])
        for samples in {design.samples(self.blocks.n_people) for design in designs}:
            for number in range(min(len(self.blocks.spans), PREPARED)):
                Site.open(self.blocks, number, samples)

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.genotypes.title,
            "people": self.blocks.n_people,
            "snps": sum(map(len, self.blocks.spans)),
            "blocks": len(self.blocks.spans),
        }

    def needs(self, design: Cammel) -> Needs:
        people = self.blocks.n_people
        reference = len(design.samples(people).reference)
        decomposition = 16 * min(reference, TYPICAL_SNPS) ** 2
        return Needs(
            memory_per_worker=decomposition + people * (64 * design.n_genes + TYPICAL_SNPS)
        )

    def simulate(self, cells: Sequence[Cell[Cammel]]) -> Iterator[Replicate]:
        for cell in cells:
            number = cell.replicate % len(self.blocks.spans)
            site = Site.open(self.blocks, number, cell.design.samples(self.blocks.n_people))
            yield LocusReplicate(site, cell)


@dataclass(frozen=True, eq=False)
class Site:
    """All that the replicates on one block share. It is opened first, so no fit pays for it."""

    blocks: Blocks
    number: int
    samples: Samples
    ld: LDBlock
    independent: LDBlock | None
    whiteners: dict[range, Floats]

    @classmethod
    def open(cls, blocks: Blocks, number: int, samples: Samples) -> "Site":
        reference, partner = samples.reference, blocks.partner(number)
        ld = blocks.ld(number, reference)
        others = {samples.trait, samples.expression} - {reference}
        whiteners = {study: blocks.whitener(number, reference, study) for study in others}
        independent = None if partner is None else blocks.ld(partner, reference)
        return cls(blocks, number, samples, ld, independent, {reference: ld.basis, **whiteners})


class LocusReplicate(Replicate):
    """The phenotypes of one cell, and what the methods may see of them."""

    def __init__(self, site: Site, cell: Cell[Cammel]) -> None:
        self.site = site
        self.block = site.blocks.block(site.number)
        self.phenotypes: Phenotypes = cell.design.draw(self.block, cell.stream)
        self.genes = numbered("gene", cell.design.n_genes)
        self.truth = Truth(effect=self.phenotypes.beta)
        self.facts = {"gene": self.genes, "missing": self.phenotypes.missing, "block": site.number}

    def view(self, kind: type[Kind], selection: Selection) -> Kind:
        if kind is not Locus:
            raise Skip(f"needs the {kind.__name__} view, which a mediation study does not give")
        return cast(Kind, self.locus)

    @cached_property
    def locus(self) -> Locus:
        # The view gets what was measured and no way back to the truth.
        drawn = self.phenotypes
        measured = Measured(self.site, self.block.calls, drawn.trait, drawn.expression)
        return Locus(
            genes=self.genes,
            snp=self.block.snp,
            find_block=measured.block,
            find_z=measured.z,
            find_whitened=measured.whitened,
            find_independent=measured.independent,
            find_observed=measured.observed,
        )

    def export(self, folder: Path, selection: Selection) -> dict[str, Path]:
        blocks, samples, locus = self.site.blocks, self.site.samples, self.locus
        folder.mkdir(parents=True, exist_ok=True)
        people, drawn = blocks.panel.people, self.phenotypes
        numbers = {"locus": self.site.number, "independent": blocks.partner(self.site.number)}
        for name, number in numbers.items():
            if number is not None:
                calls = blocks.block(number).among(samples.reference)
                reference = people.iloc[samples.reference]
                write_fileset(folder / name, blocks.variants(number), reference, [calls])
            else:
                for path in Fileset(folder / name).files:
                    path.unlink(missing_ok=True)
        snp = pd.Index(locus.snp, name="SNP")
        iid = pd.Index(people["iid"], name="IID")
        tables = {
            "gwas": pd.DataFrame({"z": locus.z_gwas}, snp),
            "eqtl": pd.DataFrame(locus.z_eqtl, snp, locus.genes),
            "trait": pd.DataFrame({"trait": drawn.trait}, iid).iloc[samples.trait],
            "expression": pd.DataFrame(drawn.expression.T, iid, locus.genes).iloc[
                samples.expression
            ],
            "truth": pd.DataFrame(
                {"beta": drawn.beta, "missing": drawn.missing.astype(int)},
                pd.Index(locus.genes, name="gene"),
            ),
        }
        for name, table in tables.items():
            with whole_file(folder / f"{name}.tsv") as draft:
                table.to_csv(draft, sep="\t", float_format="%.12g")
        return {"locus folder": folder}


@dataclass(frozen=True, eq=False)
class Measured:
    """The two studies of a replicate, as the sources of its view."""

    site: Site
    calls: Calls
    trait: Floats
    expression: Floats

    def block(self) -> LDBlock:
        return self.site.ld

    def independent(self) -> LDBlock:
        if self.site.independent is None:
            raise Skip(f"{NO_INDEPENDENT_BLOCK}, and these genotypes are a single block")
        return self.site.independent

    def z(self) -> Floats:
        return np.hstack(
            [to_snps(self.calls[:, who.start : who.stop], y.T) for who, y in self._studies()]
        )

    def whitened(self) -> Floats:
        pairs = ((self.site.whiteners[who], y) for who, y in self._studies())
        return np.vstack([y @ w for w, y in pairs]).T

    def observed(self) -> Floats:
        both = self.site.samples.both
        if not both:
            raise Skip(f"{NOT_OBSERVED}, and n_overlap is 0")
        who = slice(both.start, both.stop)
        return np.vstack([self.trait[who], self.expression[:, who]]).T

    def _studies(self) -> Iterator[tuple[range, Floats]]:
        """Each study's people, and its phenotypes standardised among them."""
        samples = self.site.samples
        for who, rows in (samples.trait, self.trait[None]), (samples.expression, self.expression):
            values = rows[:, who.start : who.stop]
            values = values - values.mean(axis=1, keepdims=True)
            sd = np.sqrt(np.einsum("ij,ij->i", values, values) / len(who))
            # A wholly heritable gene is flat in a study in which its eQTL is fixed.
            values /= np.where(sd > FLAT, sd, np.inf)[:, None]
            yield who, values
