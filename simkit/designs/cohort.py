"""The `cohort` design: your own people's genotypes and traits."""

from pydantic import Field, ValidationInfo, field_validator

from simkit.designs.contract import design
from simkit.designs.many_traits import ManyTraits
from simkit.support.models import UserPath
from simkit.support.tables import key, open_table

NOT_TRAITS = ("fid", "iid", "sid", "pat", "mat", "")
MAX_TRAITS = 1000


@design("cohort")
class Cohort(ManyTraits):
    """Every pair of traits in a phenotype table, with each GWAS run on your PLINK files."""

    engines = ("cohort",)
    simulated = False

    phenotypes: UserPath
    """A table with the column IID, and one for each trait and covariate."""
    covariates: tuple[str, ...] = Field((), max_length=200)
    """Its columns for which each GWAS adjusts: numbers, or the names of categories."""
    traits: tuple[str, ...] = ()
    """Its columns to study; by default all the others."""
    missing: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    """For a column, the numbers that stand for no value. By default that is PLINK's -9."""
    n_pcs: int = Field(0, ge=0, le=20)
    """Principal components of the panel for which each GWAS adjusts as well."""
    drop_mhc: bool = True
    """Whether to leave out chromosome 6 from 26 to 34 Mb."""

    @field_validator("traits")
    @classmethod
    def _from_header(cls, traits: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if not info.data.keys() >= {"phenotypes", "covariates"}:
            return traits
        others = {*NOT_TRAITS, *map(key, info.data["covariates"])}
        if taken := [name for name in traits if key(name) in others]:
            raise ValueError(
                f"{taken[0]!r} is an identifier or a covariate; take it out of one list"
            )
        if len(set(map(key, traits))) < len(traits):
            raise ValueError("a trait is listed twice; remove one")
        if not traits:
            # A trait keeps the spelling that the scenario gives it.
            roles = ("negative_controls", "exposures", "outcomes")
            spelled = {key(name): name for role in roles for name in info.data.get(role) or ()}
            columns = open_table(info.data["phenotypes"], ["IID", "FID"]).columns
            traits = tuple(spelled.get(key(c), c) for c in columns if key(c) not in others)
        if len(traits) > MAX_TRAITS:
            raise ValueError(f"{len(traits):,} are over the limit of {MAX_TRAITS:,}; list fewer")
        return traits

    @property
    def trait_names(self) -> list[str]:
        return list(self.traits)
