"""Two-stage hard thresholding: the relevant instruments vote on which of them are valid."""

import numpy as np

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.individuals.reduced_form import ReducedForm, at, reduced_form
from simkit.support.arrays import Integers
from simkit.views import Individuals

TUNING = 2.01


@method("tsht", citation="Guo et al. (2018), Journal of the Royal Statistical Society B 80:793")
def tsht(data: Individuals) -> Estimate:
    """Two-stage hard thresholding with voting, for when a plurality of instruments are valid."""
    form = reduced_form(data)
    z_squared = form.slopes[:, 1] ** 2 / (form.noise[1, 1] * form.inverse.diagonal())
    relevant = np.flatnonzero(z_squared >= TUNING * np.log(form.k))
    voters = relevant if len(relevant) else np.flatnonzero(z_squared)
    votes = _votes_received(form, voters)
    elected = (votes > len(voters) / 2) | (votes == votes.max())

    weights, estimate = form.tsls_weights(voters[elected])
    information = weights @ form.slopes[voters[elected], 1]
    return form.report(
        estimate,
        np.sqrt(at(form.noise, estimate) / information),
        unidentified="" if len(relevant) else "no instrument is relevant, so all were used",
        n_relevant=len(relevant),
        n_valid=int(elected.sum()),
        invalid=form.listed(voters[~elected]),
    )


def _votes_received(form: ReducedForm, voters: Integers) -> Integers:
    """Each voter (a row) backs those whose direct effect is about zero at its own Wald ratio."""
    outcome, exposure = form.slopes[voters].T
    covariance = form.inverse[np.ix_(voters, voters)]
    own = covariance.diagonal()
    proposal = (outcome / exposure)[:, None]
    relative = exposure / exposure[:, None]
    variance = own + relative * (relative * own[:, None] - 2 * covariance)
    variance *= at(form.noise, proposal)
    backs = (outcome - proposal * exposure) ** 2 <= TUNING**2 * np.log(form.k) * variance
    np.fill_diagonal(backs, True)
    return backs.sum(axis=0)
