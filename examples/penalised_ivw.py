"""Penalised IVW, as a Python plugin.

simkit check-method examples/penalised_ivw.py
simkit run newcomer --plugin examples/penalised_ivw.py
"""

import numpy as np

import simkit


@simkit.method(
    "pivw", min_instruments=3, citation="Xu, Wang, Fung and Liu (2023), Biometrics 79:2184"
)
def pivw(data: simkit.Instruments, *, penalty: float = 1.0, pleiotropy: bool = True):
    """Penalised IVW, which keeps the denominator of debiased IVW away from zero."""
    x, y = data.beta_exposure / data.se_outcome, data.beta_outcome / data.se_outcome
    noise = (data.se_exposure / data.se_outcome) ** 2
    top, bottom = x @ y, np.sum(x**2 - noise)
    variance = np.sum(4 * noise * x**2 - 2 * noise**2)
    covariance = 2 * np.sum(noise * x * y)
    if variance <= 0:
        raise simkit.Skip("the instruments are weaker than noise")

    # The mode of the penalised likelihood of (top, bottom).
    shifted = bottom / 2 + np.sign(bottom) * np.sqrt(bottom**2 / 4 + penalty * variance)
    estimate = (top + covariance / variance * (shifted - bottom)) / shifted

    excess = (y - estimate * x) ** 2 - 1 - estimate**2 * noise
    tau2 = max(0, excess.sum() / np.sum(data.se_outcome**-2)) if pleiotropy else 0.0
    spread = x**2 * (1 + tau2 / data.se_outcome**2) + estimate**2 * noise * (x**2 + noise)
    return simkit.Estimate(estimate, np.sqrt(spread.sum()) / abs(shifted), tau2=tau2)
