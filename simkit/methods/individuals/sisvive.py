"""sisVIVE: a lasso on the direct effects, with its penalty chosen by cross-validation."""

from typing import Annotated

import numpy as np
from pydantic import Field

from simkit.methods.contract import method
from simkit.methods.estimate import Estimate
from simkit.methods.individuals.algebra import Cholesky
from simkit.methods.individuals.lasso_path import (
    MIN_INSTRUMENTS,
    lasso_form,
    lasso_path,
    minority_doubt,
)
from simkit.methods.individuals.reduced_form import ReducedForm
from simkit.support.arrays import Floats
from simkit.support.errors import Skip
from simkit.views import Individuals


@method(
    "sisvive",
    min_instruments=MIN_INSTRUMENTS,
    citation="Kang et al. (2016), Journal of the American Statistical Association 111:132",
    exceptions={"row order": "deals people into cross-validation folds in the order given"},
)
def sisvive(data: Individuals, *, folds: Annotated[int, Field(ge=2, le=100)] = 10) -> Estimate:
    """Some invalid, some valid IV estimator: a lasso on direct effects, with no SE or p-value."""
    form = lasso_form(data)
    if form.n < 2 * folds:
        raise Skip(f"needs at least {2 * folds} people for {folds} folds, and has {form.n}")
    path = lasso_path(form.gram, form.products)
    penalties = np.union1d(path.penalties, np.linspace(0, 2 * path.penalties[0], 100))
    losses = [_test_loss(form, slice(fold, None, folds), penalties) for fold in range(folds)]
    mean, error = np.mean(losses, axis=0), np.std(losses, axis=0, ddof=1) / np.sqrt(folds)
    chosen = np.flatnonzero(mean <= mean.min() + error[mean.argmin()])[-1]
    *direct, estimate = path.at(penalties[[chosen]])[0]
    invalid = np.flatnonzero(direct)
    return form.report(
        estimate,
        None,
        unidentified=minority_doubt(len(invalid), form.k),
        penalty=penalties[chosen],
        cv_error=mean[chosen],
        n_valid=form.k - len(invalid),
        invalid=form.listed(invalid),
    )


def _test_loss(form: ReducedForm, fold: slice, penalties: Floats) -> Floats:
    """For each penalty, the fold's squared projected residual under the other people's fit."""
    regressors, k = form.regressors, form.k
    dosages = regressors.dosages[regressors.kept, fold].T - regressors.means
    traits = form.traits[:, fold].T
    products = np.hstack([dosages.T @ dosages, dosages.T @ traits])
    # Everyone's sums are zero, so the other people's are the negatives of the fold's.
    sums = np.append(dosages.sum(axis=0), traits.sum(axis=0))
    centring = np.outer(sums[:k], sums)
    test = products - centring / len(traits)
    training = np.hstack([form.gram, form.products]) - products - centring / (form.n - len(traits))

    fits = lasso_path(training[:, :k], training[:, k:]).at(penalties)
    misfit = test[:, [k]] - np.delete(test, k, axis=1) @ fits.T
    return (misfit * Cholesky(test[:, :k]).solve(misfit)).sum(axis=0)
