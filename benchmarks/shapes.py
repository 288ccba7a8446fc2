"""The data that the benchmarks share."""

from priorbench.data.scenarios import draw_data
from priorbench.methods.kinds import method_spec
from priorbench.priors.parts.prior import make_setting
from priorbench.study.config.resolve import load_config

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
    train, _ = draw_data(SEED, "benchmark", condition, replicate)
    return train, make_setting(prior, spec["options"], len(train.y), p, spec.get("groups"))
