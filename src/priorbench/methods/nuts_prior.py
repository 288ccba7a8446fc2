"""A built-in shrinkage prior, by NUTS."""

from priorbench.inference.nuts.shrinkage import sample
from priorbench.methods.estimate import Estimate, Task
from priorbench.methods.kinds import Method
from priorbench.numerics.regression import reduce_regression
from priorbench.priors.parts.prior import make_setting


def estimate(spec: Method, task: Task) -> Estimate:
    regression = reduce_regression(task.x, task.y, task.standardize)
    setting = make_setting(
        spec["prior"], spec["options"], regression.n, regression.p, spec.get("groups")
    )
    return Estimate.posterior_mean(sample(regression, setting, task.sampling, task.seed))
