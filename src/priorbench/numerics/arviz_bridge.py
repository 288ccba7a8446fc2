"""The one place that calls ArviZ, whose versions 0 and 1 differ in most names."""

import os
import tempfile
import warnings
from typing import Any
from unittest import mock

import matplotlib.font_manager  # noqa: F401  (finds its own cache before that is moved below)
import numpy as np

from priorbench.core.arrays import Floats

# Importing ArviZ 0 writes to the user's cache. That fails with no home, and jobs race for the file.
with (
    tempfile.TemporaryDirectory() as _scratch,
    mock.patch.dict(os.environ, XDG_CACHE_HOME=_scratch),
    warnings.catch_warnings(action="ignore"),
):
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
