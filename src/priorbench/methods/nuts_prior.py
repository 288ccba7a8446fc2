"""A built-in shrinkage prior, by NUTS."""

from priorbench.methods.estimate import Estimate, Task
from priorbench.methods.kinds import Method
from priorbench.shrinkage.catalogue import make_setting
from priorbench.shrinkage.pymc_engine import sample
from priorbench.shrinkage.regression import reduce_regression


def estimate(spec: Method, task: Task) -> Estimate:
    regression = reduce_regression(task.x, task.y, task.standardize)
    setting = make_setting(
        spec["prior"], spec["options"], regression.n, regression.p, spec.get("groups")
    )
    return Estimate.posterior_mean(sample(regression, setting, task.sampling, task.seed))
