"""MR-APSS, its variants, and its two sensitivity analyses."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field
from scipy.special import chdtrc, ndtr, ndtri

from simkit.methods.contract import Method, method
from simkit.methods.estimate import Estimate, doubts
from simkit.methods.genome_wide.apss_model import LOWER, UPPER, WEAK_FOREGROUND, Model, Peak
from simkit.support.errors import Skip
from simkit.views import Background, GenomeWide, Instruments, Truth

if TYPE_CHECKING:
    import pandas as pd

JACKKNIFE_BLOCKS = 22

Correlation = Annotated[float, Field(gt=-1, lt=1)]

apss_method = partial(
    method,
    min_instruments=4,
    instruments={"p_threshold": 5e-4},
    real_instruments={"p_threshold": 5e-5},
    citation="Hu et al. 2022, PNAS 119:e2106858119",
)


@apss_method("mr-apss")
def mr_apss(
    data: Instruments,
    *,
    correct_pleiotropy: bool = True,
    correct_structure: bool = True,
    correct_selection: bool = True,
    clumping_adjustment: bool = True,
    v1: bool = False,
    r_f: Correlation = 0.0,
) -> Estimate:
    """MR-APSS: a foreground of valid instruments over pleiotropy and sample structure.

    Parameters
    ----------
    correct_pleiotropy, correct_structure
        Without the first Omega is 0, and without the second C is the identity.
    correct_selection
        Whether the likelihood is conditional on the instruments' selection.
    clumping_adjustment
        Whether the threshold of that selection allows for clumping keeping the strongest SNPs.
    v1
        Whether that threshold's z is multiplied by √c₁, as in the code behind the paper.
    r_f
        The assumed correlation of the foreground's effects on the exposure and direct effects.
    """
    background = Background(
        C=data.background.C if correct_structure else np.eye(2),
        Omega=data.background.Omega if correct_pleiotropy else np.zeros((2, 2)),
    )
    cutoff = _cutoff(data, clumping_adjustment) if correct_selection else 0.0
    return _Analysis(data, background, cutoff, v1, r_f).estimate()[0]


def _variant(name: str, description: str, **defaults: bool) -> Method:
    function = partial(mr_apss.function, **defaults)
    vars(function).update(__doc__=description, __module__=__name__, __name__=name)
    return apss_method(name)(function)


omega0 = _variant(
    "mr-apss-omega0", "MR-APSS without polygenic pleiotropy: Omega = 0.", correct_pleiotropy=False
)
c_identity = _variant(
    "mr-apss-c-identity", "MR-APSS without sample structure: C = I.", correct_structure=False
)
omega0_c_identity = _variant(
    "mr-apss-omega0-c-identity",
    "MR-APSS with no background: Omega = 0 and C = I.",
    correct_pleiotropy=False,
    correct_structure=False,
)
no_selection = _variant(
    "mr-apss-no-selection", "MR-APSS without its correction for selection.", correct_selection=False
)
version_1 = _variant("mr-apss-v1", "MR-APSS as its paper ran it (package version 1).", v1=True)


@apss_method("mr-apss-true-background", oracle=True)
def true_background(
    data: Instruments,
    *,
    truth: Truth,
    clumping_adjustment: bool = True,
    v1: bool = False,
    r_f: Correlation = 0.0,
) -> Estimate:
    """MR-APSS with C and Omega fixed at their truth."""
    if truth.background is None:
        raise Skip("needs the true C and Omega, which these data do not have")
    cutoff = _cutoff(data, clumping_adjustment)
    return _Analysis(data, truth.background, cutoff, v1, r_f).estimate()[0]


@apss_method(
    "mr-apss-jackknife", exceptions={"row order": "its blocks are runs of neighbouring SNPs"}
)
def jackknife(
    data: GenomeWide, *, clumping_adjustment: bool = True, v1: bool = False, r_f: Correlation = 0.0
) -> Estimate:
    """MR-APSS with the uncertainty of C and Omega added to its standard error."""
    cutoff = _cutoff(data.instruments, clumping_adjustment)
    analysis = _Analysis(data.instruments, data.background, cutoff, v1, r_f)
    whole, peak = analysis.estimate()
    refits = [
        replace(analysis, background=background).refit(peak)
        for background in data.shared(_left_out_backgrounds)
    ]
    se_background = math.sqrt((JACKKNIFE_BLOCKS - 1) * np.var(refits))
    se_model = float(whole.se or 0.0)
    return Estimate(
        whole.estimate,
        math.hypot(se_model, se_background),
        message=whole.message,
        se_model=se_model,
        se_background=se_background,
        **whole.extra,
    )


def _left_out_backgrounds(data: GenomeWide) -> list[Background]:
    block = JACKKNIFE_BLOCKS * np.arange(len(data)) // len(data)
    return [data.background_of(block != left_out) for left_out in range(JACKKNIFE_BLOCKS)]


def sensitivity(data: Instruments, *, points: int = 10, **options: Any) -> "pd.DataFrame":
    """MR-APSS at equally spaced `r_f`, from 0 to the value that would explain the effect away.

    Returns a row for each `r_f`, with `estimate`, `se`, `pvalue`, `ci_lower`, `ci_upper`,
    `r_f_hat` and `message`. The `options` are those of `mr_apss`.

    Raises
    ------
    Skip
        If the foreground has no direct effects, so that the estimate does not depend on `r_f`.
    """
    import pandas as pd

    usual = mr_apss(data, **options).extra
    if usual["tau2"] == 0:
        raise Skip("the foreground has no direct effects (tau2 = 0), so r_f changes no estimate")
    grid = np.linspace(0, np.clip(math.trunc(100 * usual["r_f_hat"]), -99, 99) / 100, points)
    fits = [mr_apss(data, r_f=float(r_f), **options) for r_f in grid]
    names = "estimate", "se", "pvalue", "ci_lower", "ci_upper", "message"
    columns = {name: [getattr(fit, name) for fit in fits] for name in names}
    return pd.DataFrame({"r_f": grid, **columns, "r_f_hat": usual["r_f_hat"]})


def _cutoff(data: Instruments, clumping_adjustment: bool) -> float:
    """The |z| that the likelihood takes every instrument to have passed."""
    if data.selected_independently:
        return 0.0
    known = data.p_threshold, data.adjusted_threshold if clumping_adjustment else None
    threshold = min((p for p in known if p is not None), default=data.pvalue_exposure.max())
    # A p-value too small for a double is 0, and the weakest z then stands in.
    return float(-ndtri(threshold / 2) if threshold > 1e-300 else np.abs(data.z_exposure).min())


@dataclass(frozen=True, eq=False)
class _Analysis:
    data: Instruments
    background: Background
    cutoff: float
    v1: bool
    r_f: float

    def model(self) -> Model:
        ld_score = self.data.ld_score
        floored = np.ones(len(self.data)) if ld_score is None else np.fmax(ld_score, 1.0)
        inflation = math.sqrt(max(self.background.C[0, 0], 0.0)) if self.v1 else 1.0
        return Model(self.data.standardised, floored, self.background, self.cutoff * inflation)

    def effect(self, model: Model, peak: Peak) -> tuple[float, float]:
        """β in the traits' own units, and its standard error from the curvature."""
        s, c, t, _ = peak.point
        tilt = self.r_f / math.sqrt(1 - self.r_f**2)
        beta = (c - tilt * math.sqrt(t)) / s
        slope = np.array([-beta, 1, -tilt / (2 * math.sqrt(t)) if t else 0, 0]) / s
        inside = (peak.point > LOWER) & (peak.point < UPPER)
        covariance = np.linalg.pinv(-peak.hessian[inside][:, inside], hermitian=True)
        variance = slope[inside] @ covariance @ slope[inside]
        unit = model.unit_y / model.unit_x * self.data.standardised.to_trait_units
        return float(beta * unit), math.sqrt(variance) * unit if variance > 0 else math.inf

    def refit(self, start: Peak) -> float:
        model = self.model()
        return self.effect(model, model.fit_free(start.point))[0]

    def estimate(self) -> tuple[Estimate, Peak]:
        model = self.model()
        null, free = model.fit(self.r_f)
        beta, curvature_se = self.effect(model, free)
        ratio = max(2 * (free.gain - null.gain), 0.0)
        # This SE makes Wald's test the likelihood-ratio test, but is 0/0 at β = 0.
        se = abs(beta) / math.sqrt(ratio) if ratio > 1e-6 else curvature_se
        converged, identified = null.converged and free.converged, free.gain >= WEAK_FOREGROUND
        message = doubts(
            "" if converged else "the search for the maximum did not converge",
            "" if identified else "almost no foreground signal, so the effect is barely identified",
        )
        s, c, t, pi = free.point.tolist()
        strength, intercepts = model.strength(free), self.background.C
        return Estimate(
            beta,
            se,
            float(chdtrc(1, ratio)),
            message=message,
            converged=converged,
            identified=identified,
            n_valid=pi * len(self.data),
            pi=pi,
            sigma2=(s * model.unit_x) ** 2,
            tau2=t * model.unit_y**2 / (1 - self.r_f**2),
            iv_strength_total=strength,
            iv_strength_average=strength / len(self.data),
            threshold=float(2 * ndtr(-self.cutoff)),
            r_f_hat=c / math.sqrt(c * c + t) if c else 0.0,
            loglik=model.background_loglik + free.gain,
            loglik_null=model.background_loglik + null.gain,
            c1=float(intercepts[0, 0]),
            c2=float(intercepts[1, 1]),
            c12=float(intercepts[0, 1]),
            genetic_correlation=self.background.r_g,
        ), free
