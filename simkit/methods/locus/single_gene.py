"""The methods that test one gene at a time."""

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.locus.signals import CITATION, NEGLIGIBLE, Signals, ranking, signals
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Locus


@method("stwas", citation=f"Mancuso et al. (2017), as in {CITATION}", estimand="direction")
def stwas(data: Locus, *, centre: bool = False) -> Estimate:
    """Summary TWAS: the z-score of the trait along a gene's whitened eQTL signal."""
    found = signals(data, centre=centre)
    z = found.trait @ found.genes / np.sqrt(_squares(found.genes))
    return ranking(found.present, z, se=np.ones_like(z), ld_rank=data.block.rank)


@method("ivw-ld", citation=f"Yavorska and Burgess (2017), as in {CITATION}", estimand="direction")
def ivw_ld(data: Locus, *, centre: bool = False) -> Estimate:
    """Inverse-variance weighted regression on each gene, with LD removed by whitening."""
    found = signals(data, centre=centre)
    size = _squares(found.genes)
    slope = found.trait @ found.genes / size
    residual = found.trait @ found.trait - slope**2 * size
    se = _standard_error(residual, size, df=len(found.trait) - 1 - centre)
    return ranking(found.present, slope, se=se, ld_rank=data.block.rank)


@method("egger-ld", citation=f"Barfield et al. (2018), as in {CITATION}", estimand="direction")
def egger_ld(data: Locus, *, centre: bool = False) -> Estimate:
    """MR-Egger regression on each gene, with LD removed by whitening."""
    found = signals(data, centre=centre)
    strength = abs(found.genes)
    strength -= strength.mean(axis=0)
    # Each component is turned so that it raises the gene's expression.
    outcome = np.copysign(1.0, found.genes) * found.trait[:, None]
    outcome -= outcome.mean(axis=0)
    size = np.maximum(_squares(strength), NEGLIGIBLE)
    slope = np.einsum("ij,ij->j", strength, outcome) / size
    se = _standard_error(_squares(outcome) - slope**2 * size, size, df=len(outcome) - 2)
    return ranking(found.present, slope, se=se, ld_rank=data.block.rank)


@method("otwas", citation=CITATION, estimand="direction")
def otwas(data: Locus) -> Estimate:
    """Observed TWAS: the regression of the trait on each gene's measured expression."""
    df = len(data.trait) - 2
    if df < 1 or not np.ptp(data.trait):
        raise Skip("needs 3 or more people with expression and a trait that varies")
    observed = np.column_stack([data.trait, data.expression])
    # Standardised, so that no gene counts as flat because of its units.
    varies = np.ptp(observed, axis=0) > 0
    observed -= observed.mean(axis=0)
    norm = np.sqrt(_squares(observed))
    found = Signals.of(observed * np.divide(1, norm, out=np.zeros_like(norm), where=varies))
    correlation = found.trait @ found.genes
    se = np.sqrt(np.maximum(1 - correlation**2, NEGLIGIBLE) / df)
    units = norm[0] / norm[1:][found.present]
    return ranking(found.present, correlation * units, se=se * units, df=df, n_observed=df + 2)


def _squares(columns: Floats) -> Floats:
    return np.einsum("ij,ij->j", columns, columns)


def _standard_error(residual: Floats, size: Floats, *, df: int) -> Floats:
    """With multiplicative random effects, which may widen the error and never narrow it."""
    return np.sqrt(np.maximum(residual / df, 1) / size)
