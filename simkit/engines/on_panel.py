"""What the engines of simulated MR studies share: the panel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from simkit.designs.mr import MIN_SHARE, MRDesign
from simkit.engines.contract import Engine
from simkit.genotypes.ld import correlations
from simkit.genotypes.panel import Panel
from simkit.genotypes.sources import Shape, open_panel, panel_fingerprint, panel_shape, panel_share
from simkit.support.arrays import Floats, Names
from simkit.support.errors import InputError
from simkit.support.files import file_digest
from simkit.support.seeds import digest
from simkit.support.selection import Selection
from simkit.views import GenomeWide, Individuals, Instruments

MAX_GENOME_SNPS = 20_000_000


@dataclass(frozen=True)
class PanelEngine(Engine[MRDesign]):
    views = (Instruments, GenomeWide, Individuals)
    unused = ("blocks",)

    @cached_property
    def shape(self) -> Shape:
        return panel_shape(self.genotypes)

    @cached_property
    def _panels(self) -> dict[float, Panel]:
        return {}

    @cached_property
    def _fingerprint(self) -> str:
        return panel_fingerprint(self.genotypes)

    def panel(self, design: MRDesign) -> Panel:
        if design.fst not in self._panels:
            self._panels[design.fst] = open_panel(self.genotypes, design.fst)
        return self._panels[design.fst]

    def completed(self, design: MRDesign) -> MRDesign:
        if design.genome_share is not None:
            return design
        if (share := round(panel_share(self.genotypes), 4)) < MIN_SHARE:
            raise InputError(
                f"genome_share: the panel spans under {MIN_SHARE} of the genome. Use a larger one, "
                "repeat it with genotypes.copies, or give the share as a number"
            )
        return design.model_copy(update={"genome_share": share})

    def check(self, design: MRDesign) -> None:
        if (n_snps := design.genome_snps(self.shape.n_snps)) > MAX_GENOME_SNPS:
            raise InputError(
                f"the panel's SNPs over genome_share are {n_snps:,}, past the limit of "
                f"{MAX_GENOME_SNPS:,}. Thin the panel, or raise genome_share"
            )
        design.check_snps(n_snps)

    def fingerprint(self, design: MRDesign) -> str:
        # A user's design may have a parameter that names a file, of effect sizes say.
        named = [self.genotypes.covariates, *dict(design).values()]
        files = [each for each in named if isinstance(each, Path) and each.is_file()]
        return digest(self._fingerprint, *map(file_digest, files)) if files else self._fingerprint

    def prepare(self, designs: Sequence[MRDesign], selections: Sequence[Selection]) -> None:
        for design in designs:
            # Only now is it known how many SNPs pass the MAF filter.
            design.check_snps(design.genome_snps(self.panel(design).n_snps))

    def ld(self, design: MRDesign, snps: Names) -> Floats:
        return correlations(self.panel(design), snps)
