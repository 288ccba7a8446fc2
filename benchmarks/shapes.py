"""The data that the benchmarks share."""

from priorbench.data.scenarios import Scenario
from priorbench.priors.parts.prior import make_setting
from priorbench.study.config.resolve import load_config
from priorbench.study.stages.simulation.methods import method_spec

SEED = 3


def sparse(n, p):
    return {
        "beta": [3, -2, 2, 1.5, -1.5] + [0] * (p - 5),
        "sigma": 1,
        "n_train": n,
        "n_test": 1,
        "predictors": {"kind": "independent"},
        "p0": 5,
    }


_PAPER = load_config("paper")["simulation"]["conditions"]
SHAPES = {name: _PAPER[name] for name in "136"} | {"100x500": sparse(100, 500)}


def problem(condition, prior, replicate):
    """Training data and the prior's setting. Where a condition has no groups, they are of five."""
    p = len(condition["beta"])
    condition = {"groups": [j // 5 for j in range(p)]} | condition
    spec = method_spec({"name": prior, "prior": prior, "options": {}, "engine": "numba"}, condition)
    train = Scenario(SEED, "benchmark", condition).make(replicate)
    return train, make_setting(prior, spec["options"], len(train.y), p, spec.get("groups"))
