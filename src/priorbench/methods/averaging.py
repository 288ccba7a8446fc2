"""Model averaging under the robust prior."""

import numpy as np

from priorbench.core.posterior import Posterior
from priorbench.core.seeds import named_rng
from priorbench.inference.search.averaging import draw_parameters, posterior_mean
from priorbench.inference.search.enumeration import enumerate_models
from priorbench.inference.search.g_priors import GPrior
from priorbench.inference.search.mcmc import CHAINS, sample_models
from priorbench.inference.search.model_priors import ModelPrior
from priorbench.inference.search.problem import SAMPLED_MODELS, make_problem
from priorbench.methods.estimate import Estimate, Task
from priorbench.methods.kinds import Method

_MOST_ENUMERATED = 20


def estimate(spec: Method, task: Task) -> Estimate:
    p, ess = task.x.shape[1], task.sampling.ess
    priors = GPrior("robust", {}), ModelPrior("scott_berger", None)
    problem = make_problem(task.x, task.y, [[j] for j in range(p)], [], *priors)
    if p <= _MOST_ENUMERATED:
        search = enumerate_models(problem, task.seed, 1, None)
    else:
        # The error that an even chance has after `ess` independent draws.
        target = 0.5 / np.sqrt(ess)
        search = sample_models(problem, task.seed, 1, None, task.sampling.max_iterations, target)
    models = search.sampled[:: max(SAMPLED_MODELS // (2 * ess), 1)]
    models = models[: len(models) - len(models) % CHAINS]
    draws = draw_parameters(problem, models, named_rng(task.seed, "draws"))
    posterior = Posterior(draws.reshape(len(draws), CHAINS, -1), search.converged)
    return Estimate(posterior_mean(problem, search.means), posterior)
