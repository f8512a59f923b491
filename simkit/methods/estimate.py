"""What a method returns."""

from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from simkit.support.arrays import Floats

Value = float | Floats


class Estimate:
    """A method's answer: numbers for an MR method, arrays over the genes for a `Locus` method.

    Parameters
    ----------
    estimate
        The causal effect, in the traits' own units.
    se
        Its standard error, if the method has one; infinite if the data say nothing.
    pvalue, ci_lower, ci_upper
        The test of no effect and the 95% interval. By default both follow from `se`.
    df
        Degrees of freedom, if those defaults are to come from Student's t and not the normal.
    message
        A doubt about this fit, such as weak identification. The fit is still scored.
    **extra
        Further numbers, flags or short texts. Each becomes a column of the results. The genes of
        a locus are ranked by ``score``, by default the size of estimate / SE, or of the estimate.
    """

    __slots__ = ("_ci_lower", "_ci_upper", "_pvalue", "df", "estimate", "extra", "message", "se")

    def __init__(
        self,
        estimate: Value,
        se: Value | None = None,
        pvalue: Value | None = None,
        *,
        ci_lower: Value | None = None,
        ci_upper: Value | None = None,
        df: float | None = None,
        message: str = "",
        **extra: Any,
    ) -> None:
        self.estimate = estimate
        self.se = se
        self._pvalue = pvalue
        self._ci_lower = ci_lower
        self._ci_upper = ci_upper
        self.df = df
        self.message = message
        self.extra = extra

    @property
    def pvalue(self) -> Value | None:
        if self._pvalue is not None or self.se is None:
            return self._pvalue
        tail = -np.abs(self.estimate / self.se)
        return 2 * (ndtr(tail) if self.df is None else stdtr(self.df, tail))

    @property
    def ci_lower(self) -> Value | None:
        return self._limit(0.025) if self._ci_lower is None else self._ci_lower

    @property
    def ci_upper(self) -> Value | None:
        return self._limit(0.975) if self._ci_upper is None else self._ci_upper

    def _limit(self, level: float) -> Value | None:
        if self.se is None:
            return None
        quantile = ndtri(level) if self.df is None else stdtrit(self.df, level)
        return self.estimate + quantile * self.se

    def __repr__(self) -> str:
        with np.printoptions(threshold=6):
            return f"Estimate(estimate={self.estimate}, se={self.se}, pvalue={self.pvalue})"


def doubts(*messages: str) -> str:
    """An estimate's one message, from those that are not empty."""
    return "; ".join(filter(None, messages))
