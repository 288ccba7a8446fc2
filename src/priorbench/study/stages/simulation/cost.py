"""Rough costs, for a dry run and for a cluster's limits. They are good to a factor of a few."""

import math
from collections.abc import Mapping
from typing import Any

from priorbench.study.stages.simulation.methods import method_of


def seconds_for_a_fit(spec: Mapping[str, Any]) -> float:
    n, p, method = spec["design"]["n_train"], len(spec["design"]["beta"]), method_of(spec["method"])
    if method.kind == "unpenalised":
        return 1e-3 + n * p * p / 1e8
    iterations = (8000 if p > 1.5 * n else 2400) * max(spec["sampling"]["ess"] / 400, 0.5)
    compiled = iterations * (2e-6 + p * (3e-7 + min(n, p) ** 2 / 4e9)) + n * p * p / 5e9
    slower = 100 if method.engine == "pymc" else 1 if method.kind == "full" else 5
    return float(compiled * slower)


def minutes(seconds: float) -> int:
    """A time limit with room for a slow node and for compiling."""
    return 10 + math.ceil(10 * seconds / 60)


def megabytes(spec: Mapping[str, Any]) -> int:
    design, p = spec["design"], len(spec["design"]["beta"])
    values = 6 * max(design["n_train"], design["n_test"]) * p + 3 * min(16_000 * p, 32_000_000)
    return int(1500 + 8 * values // 10**6)
