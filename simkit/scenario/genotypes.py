"""The `genotypes` key of a scenario."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from simkit.support.errors import unknown
from simkit.support.models import Listed, Model, UserPath

BUILT_IN = ("biobank", "small", "genome", "blocks")
REGION = re.compile(r"([\w.]+)(?::(\d[\d,]*)-(\d[\d,]*))?")


def parse_region(text: str) -> tuple[str, float, float]:
    """A region's chromosome, and its first and last position."""
    if not (match := REGION.fullmatch(text)):
        raise ValueError(
            f"write a chromosome, or a range such as 22:20000000-30000000; got {text!r}"
        )
    chromosome, *ends = match.groups()
    # YAML cuts [2:1-120,000,000] at its commas, and what is left looks like three regions.
    if chromosome.isdecimal() and not 0 < int(chromosome) < 100:
        raise ValueError(
            f"{chromosome} is not a chromosome. In a list, write positions without commas"
        )
    start, stop = (int(end.replace(",", "")) for end in ends) if ends[0] else (0, math.inf)
    if start > stop:
        raise ValueError(f"{text} ends before it starts")
    return chromosome, start, stop


def _region(text: str) -> str:
    parse_region(text)
    return text


Region = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(_region)]


class Genotypes(Model):
    """A built-in panel or a user's files. A bare string is a panel's name, or else a `path`."""

    name: str | None = None
    """A built-in panel: biobank, small, genome or blocks."""
    path: Annotated[tuple[UserPath, ...], Listed, Field(min_length=1)] | None = None
    """A PLINK 1 or 2 prefix, or a list of them; `{chr}` in one stands for each chromosome."""
    people: int | None = Field(None, ge=10, le=2_000_000)
    """The panel's size. Past the people that the files hold, it is grown as a cohort of mosaics."""
    copies: int = Field(1, ge=1, le=1000)
    """Repeats your chromosomes, unlinked, so that they make up a genome for simulated traits."""
    maf: float = Field(0.05, ge=0, lt=0.5)
    """Variants with a lower minor allele frequency are left out, as are those that never vary."""
    keep: UserPath | None = None
    """A list of the people to use: a line for each, with FID and IID, or IID alone."""
    region: Annotated[tuple[Region, ...], Listed] = ()
    """Chromosomes or ranges to use, such as `22:20000000-30000000`, both ends included."""
    populations: UserPath | None = None
    """A table with the columns `IID` and `population`, for stratification."""
    covariates: UserPath | None = None
    """A table of `IID` and numeric covariates, for which simulated GWAS adjust."""
    blocks: UserPath | None = None
    """A BED table of LD blocks, which cuts the files into the loci of a mediation study."""

    @classmethod
    def file_keys(cls) -> tuple[str, ...]:
        return "path", "keep", "populations", "covariates", "blocks"

    @classmethod
    def tidied(cls, given: Any) -> Any:
        if isinstance(given, str | Path | list):
            return {"name" if given in BUILT_IN else "path": given}
        return given

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.name is not None and self.path is not None:
            raise ValueError("give the name of a built-in panel or a path, and not both")
        if self.name is not None and self.name not in BUILT_IN:
            raise ValueError(unknown("panel", self.name, BUILT_IN))
        for key in ("keep", "region", "populations"):
            if self.path is None and getattr(self, key):
                raise ValueError(f"{key} applies to your own files; add their path, or remove it")
        if self.copies > 1 and (self.path is None or self.covariates):
            raise ValueError("copies needs the path of your own files, and no covariates")
        return self

    @property
    def title(self) -> str:
        """What captions call the panel."""
        files = ", ".join(path.name for path in self.path or ())
        return self.name or (f"{self.copies} copies of {files}" if self.copies > 1 else files)

    def __str__(self) -> str:
        return self.name or ", ".join(map(str, self.path or ()))
