"""CAUSE: a causal effect, or only a shared heritable factor?"""

import math

from scipy.special import ndtr

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate, doubts
from simkit.methods.genome_wide.cause_nuisance import Nuisance, fit_nuisance
from simkit.methods.genome_wide.cause_posterior import posterior, prior_sd
from simkit.support.errors import Skip
from simkit.views import GenomeWide, Instruments

MIN_VARIANTS = 5
P_THRESHOLD = 1e-3


@method(
    "cause",
    min_instruments=MIN_VARIANTS,
    instruments={"p_threshold": P_THRESHOLD, "r2": 0.1},
    one_sided=True,
    citation="Morrison et al. 2020, Nature Genetics 52:740",
    exceptions={"calibration": "its one-sided p-value compares two models, and piles up near 1"},
)
def cause(data: GenomeWide) -> Estimate:
    """CAUSE: whether a causal effect predicts the variants better than a shared factor alone."""
    data.require_genome_wide("CAUSE")
    return cause_given(data.instruments, data.shared(_nuisance))


def _nuisance(data: GenomeWide) -> Nuisance:
    return fit_nuisance(data.standardised)


def cause_given(variants: Instruments, nuisance: Nuisance) -> Estimate:
    """CAUSE's posterior and test for the variants, with nuisance values that are known."""
    effects, strong = variants.standardised, variants.pvalue_exposure < P_THRESHOLD
    strong &= effects.beta_exposure != 0
    if strong.sum() < MIN_VARIANTS:
        raise Skip(
            f"needs at least {MIN_VARIANTS} variants with p < {P_THRESHOLD}, and has {strong.sum()}"
        )
    sd = prior_sd(effects.beta_outcome[strong] / effects.beta_exposure[strong])
    if not sd:
        raise Skip("every variant's effect on the outcome is 0, which leaves the prior no width")
    fit = posterior(effects, nuisance, sd)
    median, lower, upper = (fit.gamma * effects.to_trait_units).tolist()
    delta = float(fit.elpd_differences.sum())
    delta_se = float(fit.elpd_differences.std(ddof=1)) * math.sqrt(len(variants))
    # With no effects on the exposure the models are the same, and differ by rounding alone.
    identified = bool(nuisance.sd_exposure.any())
    z = delta / delta_se if identified and delta_se else math.inf
    message = doubts(
        "" if nuisance.converged else "the nuisance parameters did not converge",
        "" if fit.resolved else "the posterior is too sharp for its grid",
        "" if identified else "no SNP seems to affect the exposure, so the posterior is the prior",
    )
    return Estimate(
        median,
        (upper - lower) / 3.92,
        float(ndtr(z)),
        ci_lower=lower,
        ci_upper=upper,
        message=message,
        converged=nuisance.converged and fit.resolved,
        identified=identified,
        z=z if math.isfinite(z) else math.nan,
        delta_elpd=delta,
        delta_elpd_se=delta_se,
        rho=nuisance.rho,
        sharing_eta=fit.sharing_eta * effects.to_trait_units,
        sharing_q=fit.sharing_q,
    )
