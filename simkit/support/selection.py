"""How instruments are chosen from a GWAS."""

from pydantic import Field

from simkit.support.models import Model


class Selection(Model):
    """A p-value threshold, and the clumping of the SNPs that pass it."""

    p_threshold: float = Field(5e-6, gt=0, le=1)
    """The largest exposure p-value of an instrument."""
    r2: float = Field(0.01, gt=0, le=1)
    """A SNP goes if its r² with a stronger instrument is at least this."""
    window_kb: float = Field(1000, gt=0, le=10_000)
    """SNPs further apart than this count as unlinked."""

    def overridden_by(self, *others: "Selection") -> "Selection":
        """This selection, with the fields that the others state; the last one wins."""
        fields = self.model_dump()
        for other in others:
            fields |= other.model_dump(exclude_unset=True)
        return Selection(**fields)
