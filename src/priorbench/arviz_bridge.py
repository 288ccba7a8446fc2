"""The one place that calls ArviZ, whose versions 0 and 1 differ in most names."""

import warnings
from typing import Any

import numpy as np

from priorbench.numerics.arrays import Floats

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import arviz


def from_groups(groups: dict[str, dict[str, Any]], **labels: Any) -> Any:
    """An InferenceData under ArviZ 0, and a DataTree under ArviZ 1."""
    if arviz.__version__.startswith("0."):
        arguments: dict[str, Any] = groups | labels
        return arviz.from_dict(**arguments)
    return arviz.from_dict(groups, **labels)


def pointwise_loo(log_likelihood: Floats, relative_ess: float) -> tuple[Floats, Floats]:
    """Each row's PSIS-LOO log density and Pareto k, from a chain x draw x row array."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        data = from_groups(
            {"log_likelihood": {"y": log_likelihood}, "posterior": {"_": log_likelihood[..., 0]}}
        )
        result = arviz.loo(data, pointwise=True, reff=relative_ess)
    values = result.elpd_i if hasattr(result, "elpd_i") else result.loo_i
    return np.ravel(values), np.ravel(result.pareto_k)
