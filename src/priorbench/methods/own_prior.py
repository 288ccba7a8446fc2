"""A user's own prior, by NUTS. The study's config carries the text of its file."""

from priorbench.inference.nuts.shrinkage import sample_own
from priorbench.methods.estimate import Estimate, Task
from priorbench.methods.kinds import Method
from priorbench.numerics.regression import reduce_regression
from priorbench.priors.parts.own import OwnPrior


def estimate(spec: Method, task: Task) -> Estimate:
    regression = reduce_regression(task.x, task.y, task.standardize)
    prior = OwnPrior(spec["prior"], spec["code"])
    posterior = sample_own(regression, prior, spec["options"], task.sampling, task.seed)
    return Estimate.posterior_mean(posterior)
