"""Send a request to the kind of model that its prior and family call for."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from priorbench.api.request import Request
from priorbench.api.results.answer import Answer
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.posterior import Posterior
from priorbench.core.seeds import named_rng
from priorbench.inference.conjugate.priors import exact_posterior
from priorbench.inference.search.names import EXACT_PRIORS, GLM_PRIORS
from priorbench.numerics.threads import workers
from priorbench.priors.parts.own import is_own
from priorbench.priors.parts.prior import catalogue

_EXACT_DRAWS = 1000


def takes_groups(prior: Any) -> bool:
    return prior in catalogue() and catalogue()[prior].grouped


def answer(request: Request) -> Answer:
    prior, family = request.prior, request.family.name
    if family != "normal" and prior not in GLM_PRIORS:
        raise InputError(
            f"The {prior} prior is only for the normal family. For {family} use normal, t, cauchy "
            "or flat."
        )
    exact = family == "normal" and prior in EXACT_PRIORS
    engines = ["numba", "pymc"] if prior in catalogue() else [] if exact else ["pymc"]
    if request.engine not in (None, *engines):
        choice = " or ".join(engines) or "none, as it is exact"
        raise InputError(f"The engine for the {prior} prior is {choice}, not {request.engine!r}.")
    with workers(1):
        if exact:
            return _fit_exactly(request)
        if prior in GLM_PRIORS:
            from priorbench.api.glm import fit_glm

            return fit_glm(request)
        from priorbench.api.shrinkage import fit_own_prior, fit_shrinkage

        if not request.names:
            raise InputError("There are no predictors to shrink.")
        return fit_own_prior(request) if is_own(prior) else fit_shrinkage(request)


def _fit_exactly(request: Request) -> Answer:
    exact, statement = exact_posterior(
        request.prior, request.options, request.x, request.y, request.names, request.standardize
    )
    chains = request.sampling.chains
    length = max(_EXACT_DRAWS, request.sampling.ess // chains)
    return Answer(Posterior(exact.draw(named_rng(request.seed), chains, length)), statement, exact)


def answer_with_constants(request: Request) -> tuple[Floats, Posterior, int]:
    """For training rows that the user did not choose: a constant column gets coefficient 0.

    Returns the intercept and slopes, the posterior of the varying columns, and the constant count.
    """
    varying = request.x.min(axis=0) < request.x.max(axis=0)
    kept, coefficients = np.flatnonzero(varying), np.zeros(len(varying) + 1)
    constants = len(varying) - len(kept)
    if not len(kept) or request.y.min() == request.y.max():
        coefficients[0] = request.y.mean()
        nothing = np.concatenate([coefficients[:1], np.zeros(len(kept)), [request.y.std(ddof=1)]])
        return coefficients, Posterior(nothing[:, None, None]), constants
    names, groups = list(compress(request.names, varying)), list(compress(request.groups, varying))
    found = answer(replace(request, x=request.x[:, kept], names=names, groups=groups))
    coefficients[[0, *kept + 1]] = found.coefficients
    return coefficients, found.posterior, constants
