"""Penalised least squares, tuned by cross-validation, with bootstrap resamples on request."""

import numpy as np

from priorbench.core.seeds import named_rng
from priorbench.inference.penalised.paths import ElasticNet, GroupLasso, Lasso, Penalty, Ridge
from priorbench.inference.penalised.tuning import cross_validated_penalty, fit_path
from priorbench.methods.estimate import Estimate, Task
from priorbench.methods.kinds import Method
from priorbench.methods.rivals import RIVALS
from priorbench.numerics.scaling import centre_and_spread


def estimate(spec: Method, task: Task) -> Estimate:
    penalty, n = _penalty(spec), len(task.y)
    x_unit = centre_and_spread(task.x)[2] if task.standardize else np.ones(task.x.shape[1])
    y_unit = centre_and_spread(task.y)[2]
    x, y, units = task.x / x_unit, task.y / y_unit, y_unit / np.append(1.0, x_unit)
    chosen = np.array([cross_validated_penalty(penalty, x, y, named_rng(task.seed, "folds"))])
    resamples = named_rng(task.seed, "bootstrap").integers(n, size=(task.resamples, n))
    fits = [fit_path(penalty, x[rows], y[rows], chosen) for rows in [np.arange(n), *resamples]]
    found = units[:, None] * np.hstack(fits)
    return Estimate(found[:, 0], resampled=found[:, 1:] if task.resamples else None)


def _penalty(spec: Method) -> Penalty:
    if spec["prior"] == "cv_ridge":
        return Ridge()
    if spec["prior"] == "cv_lasso":
        return Lasso()
    if spec["prior"] == "cv_group_lasso":
        return GroupLasso(spec["groups"])
    return ElasticNet({**RIVALS[spec["prior"]].defaults, **spec["options"]}["mixing"])
