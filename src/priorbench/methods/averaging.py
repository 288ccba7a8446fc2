"""Model averaging under the robust prior."""

from dataclasses import replace

import numpy as np

from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Caution, Convergence, Posterior
from priorbench.core.seeds import named_rng
from priorbench.methods.method import Description, Method

_MOST_ENUMERATED = 20


class RobustAverage(Method):
    kind, prior = "averaging", ""
    needs_full_rank = True

    def estimate(self, data: Observations, seed: int) -> Fitted:
        from priorbench.inference.search.averaging import draw_parameters, posterior_mean
        from priorbench.inference.search.enumeration import enumerate_models
        from priorbench.inference.search.g_priors import GPrior
        from priorbench.inference.search.mcmc import CHAINS, sample_models
        from priorbench.inference.search.model_priors import ModelPrior
        from priorbench.inference.search.problem import SAMPLED_MODELS, make_problem

        p, ess = data.x.shape[1], self.sampling.ess
        priors = GPrior("robust", {}), ModelPrior("scott_berger", None)
        problem = make_problem(data.x, data.y, [[j] for j in range(p)], [], *priors)
        if p <= _MOST_ENUMERATED:
            search = enumerate_models(problem, seed, 1, None)
        else:
            # The error that an even chance has after `ess` independent draws.
            target = 0.5 / np.sqrt(ess)
            search = sample_models(problem, seed, 1, None, self.sampling.max_iterations, target)
        models = search.sampled[:: max(SAMPLED_MODELS // (2 * ess), 1)]
        models = models[: len(models) - len(models) % CHAINS]
        draws = draw_parameters(problem, models, named_rng(seed, "draws"))
        cautions = [Caution("search", message) for message in search.warnings]
        posterior = replace(
            Posterior.from_stacked(draws.reshape(len(draws), CHAINS, -1), "sigma"),
            convergence=Convergence(search.converged, cautions=cautions),
        )
        return Fitted(posterior_mean(problem, search.means), self.describe_fit(), posterior)

    def describe(self) -> Description:
        statement = (
            "All subsets under the robust prior and the Scott–Berger model prior; "
            f"MCMC above p = {_MOST_ENUMERATED}"
        )
        return Description("Robust model average", statement, {})
