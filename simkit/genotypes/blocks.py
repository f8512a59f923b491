"""The LD blocks of a mediation study. Each is read once and decomposed once, into the cache."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simkit.genotypes.fileset import MISSING, Calls, numbered_people, write_fileset
from simkit.genotypes.founders import simulate_haplotypes
from simkit.genotypes.panel import Panel
from simkit.genotypes.regions import MAX_LENGTH, cut, partners, read_bed_table
from simkit.genotypes.scaling import moments
from simkit.genotypes.sources import open_panel, panel_fingerprint, panel_shape
from simkit.genotypes.spectrum import MAX_DECOMPOSED, LDBlock, to_people, to_snps
from simkit.scenario.genotypes import Genotypes
from simkit.support.arrays import Flags, Floats, Integers, Names, read_only, vectorised
from simkit.support.errors import InputError
from simkit.support.files import cached, source_digest
from simkit.support.seeds import digest, stream

PAPER_PEOPLE = 502
MUTATION_RATE = 1.5e-8
"""Gives about 7,500 common SNPs in a block of 5 Mb."""
N_BLOCKS, N_BLOCKS_OF_COHORT, COHORT = 12, 4, 2000
"""A cohort has fewer blocks, since the time to decompose one grows as the cube of its people."""
MAX_PEOPLE = 20_000


@dataclass(frozen=True, eq=False)
class Block:
    """A block's genotypes in all the panel's people, counting the minor allele."""

    snp: Names
    position: Integers
    calls: Calls
    swapped: Flags
    """Whether the panel's files count the other allele."""
    mean: Floats
    scale: Floats

    @property
    def n_snps(self) -> int:
        return len(self.calls)

    @property
    def n_people(self) -> int:
        return self.calls.shape[1]

    def among(self, people: range) -> Calls:
        return self.calls[:, people.start : people.stop]

    def scores(self, snps: Integers, effects: Floats) -> Floats:
        """Rows × people: for each row of `snps`, its standardised genotypes times `effects`."""
        total = np.zeros((len(snps), self.n_people))
        weights = effects * self.scale[snps]
        _add_scores(read_only(self.calls), read_only(self.mean), snps, weights, total)
        return total


@vectorised
def _add_scores(calls: Calls, mean: Floats, snps: Integers, weights: Floats, total: Floats) -> None:
    for row in range(len(snps)):
        for place, snp in enumerate(snps[row]):
            centre, weight = mean[snp], weights[row, place]
            for person in range(calls.shape[1]):
                call = calls[snp, person]
                total[row, person] += (call - centre) * weight if call >= 0 else 0.0


@dataclass(frozen=True)
class Blocks:
    """The built-in `blocks` panel, or any other panel cut into blocks."""

    genotypes: Genotypes

    @property
    def built_in(self) -> bool:
        return self.genotypes.name == "blocks"

    @cached_property
    def n_people(self) -> int:
        if not self.built_in:
            return panel_shape(self.genotypes).n_people
        if (people := self.genotypes.people or PAPER_PEOPLE) > MAX_PEOPLE:
            raise InputError(
                f"genotypes.people: the blocks panel has at most {MAX_PEOPLE:,}; got {people:,}"
            )
        return people

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that decides the blocks, without building them."""
        names = "blocks", "regions", "spectrum", "scaling", "founders", "fileset"
        code = source_digest(*(f"genotypes/{name}.py" for name in names))
        bed = self.genotypes.blocks and read_bed_table(self.genotypes.blocks).to_csv(index=False)
        if self.built_in:
            return digest(code, bed, version("msprime"), self.n_people, self.genotypes.maf)
        return digest(code, bed, panel_fingerprint(self.genotypes))

    @cached_property
    def panel(self) -> Panel:
        if not self.built_in:
            return open_panel(self.genotypes)
        return Panel(cached(f"blocks/{self.fingerprint}/panel", self._simulate) / "panel")

    @cached_property
    def spans(self) -> list[range]:
        """Each block's SNPs in the panel."""
        return [range(start, stop) for start, stop, _ in self._index]

    def partner(self, number: int) -> int | None:
        """A block that is not linked to this one, if there is any."""
        return self._index[number][2]

    def block(self, number: int) -> Block:
        return Block(**self._arrays(f"{number}", lambda: self._read(self.spans[number])))

    def variants(self, number: int) -> pd.DataFrame:
        """The block's rows of the .bim, with the minor allele first."""
        rows, swapped = self.panel.variants.iloc[self.spans[number]], self.block(number).swapped
        first, second = rows["allele_1"], rows["allele_2"]
        return rows.assign(
            allele_1=first.mask(swapped, second), allele_2=second.mask(swapped, first)
        )

    def ld(self, number: int, people: range) -> LDBlock:
        """The block's decomposition in these people."""

        def decompose() -> dict[str, Any]:
            if min(len(people), len(self.spans[number])) > MAX_DECOMPOSED:
                raise InputError(
                    f"a block has {len(self.spans[number]):,} SNPs in {len(people):,} people, and "
                    f"one of the two must be at most {MAX_DECOMPOSED:,}. Cut smaller blocks with "
                    "genotypes.blocks, or take the LD from a sample of n_reference people"
                )
            return vars(LDBlock.decompose(self.block(number).among(people)))

        return LDBlock(**self._arrays(f"{number}-ld-{people.start}-{people.stop}", decompose))

    def whitener(self, number: int, reference: range, study: range) -> Floats:
        """W, such that Wᵀy is the whitened z-scores of a study's standardised phenotype y.

        This spares each replicate the z-scores themselves. In the reference sample W is U.
        """
        if study == reference:
            return self.ld(number, reference).basis

        def multiply() -> dict[str, Any]:
            ld = self.ld(number, reference)
            inverse = to_snps(ld.calls, ld.basis)
            inverse /= ld.eigenvalues
            return {"whitener": to_people(self.block(number).among(study), inverse)}

        name = f"{number}-whitener-{reference.start}-{reference.stop}-{study.start}-{study.stop}"
        return self._arrays(name, multiply)["whitener"]

    @cached_property
    def _index(self) -> list[list[Any]]:
        def build(folder: Path) -> None:
            spans = cut(self.panel, self.genotypes.blocks)
            pairs = zip(spans, partners(self.panel, spans), strict=True)
            rows = [(span.start, span.stop, partner) for span, partner in pairs]
            (folder / "index.json").write_text(json.dumps(rows))

        folder = cached(f"blocks/{self.fingerprint}/index", build)
        return json.loads((folder / "index.json").read_text())

    def _arrays(self, name: str, compute: Callable[[], Mapping[str, Any]]) -> dict[str, Any]:
        """Cached arrays, mapped afresh: a worker holds only the blocks that it is using."""

        def build(folder: Path) -> None:
            for key, array in compute().items():
                np.save(folder / key, array)

        folder = cached(f"blocks/{self.fingerprint}/{name}", build)
        return {path.stem: np.asarray(np.load(path, "r")) for path in folder.glob("*.npy")}

    def _read(self, span: range) -> dict[str, Any]:
        rows = slice(span.start, span.stop)
        calls = np.ascontiguousarray(self.panel.calls(rows))
        swapped = moments(calls)[0] > 1 + 1e-12
        calls[swapped] = np.where(calls[swapped] == MISSING, MISSING, 2 - calls[swapped])
        snp, position = self.panel.snp[rows].astype(str), self.panel.position[rows]
        return vars(Block(snp, position, calls, swapped, *moments(calls)))

    def _simulate(self, folder: Path) -> None:
        tables, calls = [], []
        for chromosome in range(
            1, 1 + (N_BLOCKS if self.n_people <= COHORT else N_BLOCKS_OF_COHORT)
        ):
            drawn = simulate_haplotypes(
                2 * self.n_people,
                MAX_LENGTH,
                mutation_rate=MUTATION_RATE,
                maf=max(self.genotypes.maf, 0.5 / self.n_people),
                rng=stream("blocks", chromosome),
            )
            pairs = drawn.alleles[:, ::2] + drawn.alleles[:, 1::2]
            varies = np.ptp(pairs, axis=1) > 0
            calls.append(pairs[varies])
            tables.append(
                pd.DataFrame({"chromosome": str(chromosome), "position": drawn.position[varies]})
            )
        variants = pd.concat(tables).assign(cm=0.0, allele_1="A", allele_2="G")
        variants["snp"] = variants["chromosome"] + ":" + variants["position"].astype(str)
        write_fileset(folder / "panel", variants, numbered_people(self.n_people), calls)
