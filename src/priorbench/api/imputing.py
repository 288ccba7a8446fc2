"""Where an imputation gets the parameters of the model that it must agree with."""

from dataclasses import replace

import numpy as np

from priorbench.api.selection_problem import Settings, family_of, problem_of
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior, Sampling
from priorbench.core.seeds import named_rng
from priorbench.data.design import Design
from priorbench.imputation.chain import DrawParameters
from priorbench.inference.search.averaging import draw_parameters
from priorbench.methods.defaults import default_prior
from priorbench.methods.method import Method, fit_with_constants
from priorbench.methods.registry import make_method

# The samplers' own warm-up comes first, so this gives one fair draw.
_ONE_DRAW = Sampling(ess=10, chains=2, max_iterations=20, cores=1)


def drawn_by(method: Method, observed: Observations) -> DrawParameters:
    """By the method itself, or by the default prior if it has no posterior or a slow sampler."""
    if method.kind != "full" or method.engine.name == "pymc":
        method = default_like(method, observed)
    quick = replace(method, sampling=_ONE_DRAW)

    def draw(data: Observations, seed: int) -> Posterior:
        posterior = fit_with_constants(quick, data, seed).posterior
        assert posterior
        return posterior

    return draw


def default_like(method: Method, observed: Observations) -> Method:
    prior, clustered = default_prior(observed), bool(observed.clusters)
    return make_method(prior, family=method.family, clustered=clustered, guard=method.guard)


class ModelAverage:
    """For `select`. A slope is often exactly 0 here, so that a column of noise does not have one
    written into its gaps. Each call scans the terms once, going on from the last model."""

    def __init__(self, design: Design, settings: Settings) -> None:
        self._design, self._settings = design, settings
        self._model = np.zeros(len(design.terms) - len(settings["keep"]), bool)

    def __call__(self, data: Observations, seed: int) -> Posterior:
        problem, rng = problem_of(self._design, self._settings, data), named_rng(seed)
        log_priors = problem.model_prior.log_probabilities(problem.terms)

        def log_posterior() -> float:
            if problem.heredity.missing(self._model).any():
                return -np.inf
            return float(problem.log_bayes_factor(self._model) + log_priors[self._model.sum()])

        if (now := log_posterior()) == -np.inf:  # this table cannot fit the last one's model
            self._model[:] = False
            now = log_posterior()
        for term in rng.permutation(problem.terms):
            self._model[term] ^= True
            if (other := log_posterior()) - now > rng.logistic():
                now = other
            else:
                self._model[term] ^= True
        values = draw_parameters(problem, self._model[None], rng)[:, None]
        return Posterior.from_stacked(values, family_of(self._settings).dispersion)
