"""The `genotypes` key of a scenario."""

from typing import Any, Self

from pydantic import Field, model_validator

from simkit.support.models import Model, UserPath

BUILT_IN = ("biobank", "small", "structured", "blocks")


class Genotypes(Model):
    """A built-in panel or a user's files. A bare string is a panel's name, or else a `path`."""

    name: str | None = None
    """A built-in panel: biobank, small, structured or blocks."""
    path: UserPath | None = None
    """A PLINK prefix, relative to the scenario file; `{chr}` stands for each chromosome."""
    people: int | None = Field(None, ge=10, le=2_000_000)
    """The panel's size. Past the people that the files hold, it is grown as a cohort of mosaics."""
    maf: float = Field(0.05, ge=0, lt=0.5)
    """Variants with a lower minor allele frequency are left out, as are those that never vary."""
    blocks: UserPath | None = None
    """A BED table of LD blocks, which cuts the files into the loci of a mediation study."""

    @classmethod
    def file_keys(cls) -> tuple[str, ...]:
        return "path", "blocks"

    @classmethod
    def tidied(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"name" if given in BUILT_IN else "path": given}
        return given

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.name is not None and self.path is not None:
            raise ValueError("give the name of a built-in panel or a path, and not both")
        if self.name is not None and self.name not in BUILT_IN:
            raise ValueError(f"no panel is named {self.name!r}. Choose from: {', '.join(BUILT_IN)}")
        return self

    def __str__(self) -> str:
        return self.name or str(self.path)
