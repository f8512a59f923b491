"""The `gwas` design: real summary statistics, a file for each trait."""

from typing import Any, Literal

from pydantic import Field

from simkit.designs.contract import design
from simkit.designs.many_traits import ManyTraits
from simkit.support.models import Model, Share, UserPath

TextField = Literal[
    "snp", "variant", "chromosome", "effect_allele", "other_allele", "ref", "alt", "test",
    "low_confidence", "sample",
]  # fmt: skip
NumberField = Literal[
    "position", "beta", "odds_ratio", "z", "se", "p", "minus_log10_p", "frequency", "maf",
    "allele_count", "n", "n_cases", "n_controls", "info",
]  # fmt: skip


class Source(Model):
    """A file of GWAS summary statistics. A bare string is its `file`."""

    file: UserPath
    n: float | None = Field(None, gt=1)
    """The sample size, for a file that has none. It replaces the file's own."""
    columns: dict[Literal[TextField, NumberField], str] = Field(default_factory=dict)
    """The file's column for each field that its header does not make plain."""

    @classmethod
    def tidied(cls, given: Any) -> Any:
        return {"file": given} if isinstance(given, str) else given


class QualityControl(Model):
    """The limits that a SNP must meet. One that lacks an INFO score or a frequency passes."""

    min_info: Share = 0.9
    """The INFO score that a SNP must exceed."""
    min_maf: float = Field(0.05, ge=0, lt=0.5)
    """The minor allele frequency in the GWAS that a SNP must exceed."""
    drop_mhc: bool = True
    """Whether to leave out chromosome 6 from 26 to 34 Mb."""
    drop_strongest: bool = False
    """Whether SNPs with z² ≥ max(80, N / 1000) go altogether, as in the MR-APSS paper. They are
    left out of LD score regression in any case."""


@design("gwas")
class RealGwas(ManyTraits):
    """Every pair of your own GWAS, clumped on a reference panel."""

    engines = ("sumstats",)
    simulated = False

    traits: dict[str, Source] = Field(max_length=1000)
    """Each trait's summary statistics, by its name."""
    ld_scores: UserPath | None = None
    """A folder or prefix of LDSC-format LD scores; by default they come from the panel."""
    snps: UserPath | None = None
    """A table whose column SNP lists the SNPs to use, such as HapMap 3's w_hm3.snplist."""
    qc: QualityControl = Field(default_factory=QualityControl)
    """The limits of quality control."""

    @property
    def trait_names(self) -> list[str]:
        return list(self.traits)
