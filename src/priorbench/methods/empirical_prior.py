"""A built-in prior with its global parameters fixed by empirical Bayes."""

from dataclasses import replace

from priorbench.inference.empirical.search import maximise_marginal
from priorbench.inference.gibbs.sampler import sample
from priorbench.methods.estimate import Estimate, Task
from priorbench.methods.kinds import Method, base_prior
from priorbench.numerics.regression import reduce_regression
from priorbench.priors.parts.prior import make_setting


def estimate(spec: Method, task: Task) -> Estimate:
    regression = reduce_regression(task.x, task.y, task.standardize)
    setting = make_setting(
        base_prior(spec), spec["options"], regression.n, regression.p, spec.get("groups")
    )
    found = maximise_marginal(regression, setting, task.seed)
    posterior = sample(regression, setting, task.sampling, task.seed, found.held)
    posterior = replace(posterior, converged=posterior.converged and found.settled)
    return replace(Estimate.posterior_mean(posterior), at_bound=found.at_bound, wobble=found.wobble)
