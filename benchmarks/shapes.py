"""The data that the benchmarks share."""

from priorbench.data.simulated.scenarios import Scenario
from priorbench.priors.parts.prior import make_setting, prior_named
from priorbench.study.config.resolve import load_config

SEED = 3


_PAPER = load_config("paper")["simulation"]["conditions"]
SHAPES = {name: _PAPER[name] for name in "136"}


def problem(condition, prior, replicate):
    """Training data and the prior's setting. Where a condition has no groups, they are of five."""
    p = len(condition["beta"])
    groups = condition.get("groups", [j // 5 for j in range(p)])
    told = "p0" in prior_named(prior).options and "p0" in condition
    options = {"p0": condition["p0"]} if told else {}
    train = Scenario(SEED, "benchmark", condition).make(replicate)
    return train, make_setting(prior, options, len(train.y), p, groups)
