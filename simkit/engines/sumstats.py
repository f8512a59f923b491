"""The engine of the `gwas` design: each file is cleaned once, and a pair of traits is a cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from simkit.designs.gwas import RealGwas
from simkit.engines.contract import Cell, Engine, Needs, Replicate
from simkit.engines.pairs import TraitGwas, TraitPair
from simkit.genotypes.ld import correlations, ld_scores
from simkit.genotypes.panel import Panel
from simkit.genotypes.sources import open_panel, panel_bytes_to_build, panel_fingerprint
from simkit.gwas.sumstats.cleaning import clean, listed
from simkit.gwas.sumstats.ld_scores import LdScores, ld_score_files, read_ld_scores
from simkit.gwas.sumstats.matching import Catalogue
from simkit.gwas.sumstats.reading import open_sumstats
from simkit.support.arrays import Flags, Floats, Names
from simkit.support.errors import InputError
from simkit.support.files import cached, file_digest, source_digest
from simkit.support.seeds import digest
from simkit.support.selection import Selection
from simkit.support.tables import open_table
from simkit.views import GenomeWide, Instruments

CODE = "gwas/sumstats/*.*", "gwas/ldsc.py", "support/tables.py", "engines/sumstats.py"


@dataclass(frozen=True)
class SumstatsEngine(Engine[RealGwas]):
    name: ClassVar[str] = "sumstats"
    views = (Instruments, GenomeWide)
    unused = ("blocks", "copies", "covariates", "populations")

    @cached_property
    def panel(self) -> Panel:
        return open_panel(self.genotypes)

    def check(self, design: RealGwas) -> None:
        faults = []
        for name in design.paired_traits:
            try:
                open_sumstats(design.traits[name])
            except InputError as fault:
                faults.append(f"traits.{name}: {fault}")
        if faults:
            raise InputError("\n".join(faults))
        if design.ld_scores:
            ld_score_files(design.ld_scores)
        if design.snps:
            open_table(design.snps, ["SNP"])

    def fingerprint(self, design: RealGwas) -> str:
        files = [file_digest(design.traits[name].file) for name in design.paired_traits]
        return digest(panel_fingerprint(self.genotypes), _reference_digests(design), files)

    def prepare(self, designs: Sequence[RealGwas], selections: Sequence[Selection]) -> None:
        for design in designs:
            study = Study(self.panel, design)
            for pair in design.pairs:
                exposure, outcome = map(study.trait, pair)
                if not np.any(outcome.place[exposure.rows] >= 0):
                    raise InputError(
                        f"traits {pair[0]!r} and {pair[1]!r} share no SNP that passes quality "
                        "control. Check that both files cover the same chromosomes"
                    )
                for selection in selections:
                    exposure.clumps(selection)

    def replicates(self, design: RealGwas, asked: int) -> int:
        return len(design.pairs)

    def batch_size(self, design: RealGwas) -> int:
        return 4

    def needs(self, design: RealGwas) -> Needs:
        return Needs(cache=panel_bytes_to_build(self.genotypes))

    def ld(self, design: RealGwas, snps: Names) -> Floats:
        return correlations(self.panel, snps)

    def simulate(self, cells: Sequence[Cell[RealGwas]]) -> Iterator[Replicate]:
        study = None
        for cell in cells:
            if study is None or study.design != cell.design:
                study = Study(self.panel, cell.design)
            exposure, outcome = map(study.trait, cell.design.pairs[cell.replicate])
            control = outcome.name in cell.design.negative_controls
            yield TraitPair(exposure, outcome, study.ld_scores, negative_control=control)

    def tables(self, design: RealGwas, selections: Sequence[Selection]) -> dict[str, pd.DataFrame]:
        study = Study(self.panel, design)
        logs = {name: study.log(name) for name in design.paired_traits}
        clumps = [
            {"trait": name, **selection.model_dump(), **study.clump_counts(name, selection)}
            for name in sorted({exposure for exposure, _ in design.pairs})
            for selection in selections
        ]
        tables = {"qc": pd.concat(logs, names=["trait"]).reset_index("trait")}
        return tables | ({"clumping": pd.DataFrame(clumps)} if clumps else {})


class Study:
    """A setting's files as the cache holds them, each made when it is first asked for."""

    def __init__(self, panel: Panel, design: RealGwas) -> None:
        self.panel, self.design = panel, design
        self.key = digest(
            panel.prefix.parent.name, _reference_digests(design), source_digest(*CODE)
        )
        self._traits: dict[str, TraitGwas] = {}

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.panel.variants)

    @cached_property
    def ld_scores(self) -> LdScores:
        if (path := self.design.ld_scores) is None:
            return LdScores(ld_scores(self.panel), self.panel.n_snps)

        def build(folder: Path) -> None:
            np.savez(folder / "scores.npz", **vars(read_ld_scores(path, self.catalogue)))

        with np.load(cached(f"ld-scores/{self.key}", build) / "scores.npz") as stored:
            return LdScores(stored["scores"], int(stored["n_snps"]))

    @cached_property
    def _required(self) -> dict[str, Flags]:
        snps = self.design.snps
        required = {"not in the list of SNPs": listed(snps, self.catalogue)} if snps else {}
        return required | {"no LD score": np.isfinite(self.ld_scores.scores)}

    def trait(self, name: str) -> TraitGwas:
        source, limits = self.design.traits[name], self.design.qc

        def make(folder: Path) -> TraitGwas:
            kept = clean(open_sumstats(source), self.catalogue, limits, self._required)
            kept.log.to_parquet(folder / "log.parquet")
            in_panel = self.panel.sample().frequency[kept.place]
            frequency = np.where(np.isnan(kept.frequency), in_panel, kept.frequency)
            return TraitGwas(name, self.panel, kept.place, kept.z, kept.n, frequency)

        if name not in self._traits:
            settings = source.model_dump(exclude={"file"}), limits.model_dump()
            key = digest(self.key, file_digest(source.file), settings)
            self._traits[name] = TraitGwas.stored(name, self.panel, key, make)
        return self._traits[name]

    def log(self, name: str) -> pd.DataFrame:
        """What quality control dropped from a trait's file, and why."""
        return pd.read_parquet(f"{self.trait(name).folder}/log.parquet")

    def clump_counts(self, name: str, selection: Selection) -> dict[str, Any]:
        clumps = self.trait(name).clumps(selection)
        return {
            "removed_for_ld": clumps.n_linked,
            "instruments": len(clumps.index),
            "adjusted_threshold": clumps.adjusted_threshold,
        }


def _reference_digests(design: RealGwas) -> list[Any]:
    files = ld_score_files(design.ld_scores) if design.ld_scores else {}
    scores = [(file_digest(table), file_digest(count)) for table, count in files.items()]
    return [scores, design.snps and file_digest(design.snps)]
