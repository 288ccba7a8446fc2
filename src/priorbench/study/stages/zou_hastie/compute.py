"""A check of the classical methods: Example 1 of Zou and Hastie (2005)."""

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz

from priorbench.assess.bootstrap import bootstrap_median
from priorbench.assess.summaries import COLUMNS, side_by_side
from priorbench.data.simulated.scenarios import Scenario
from priorbench.inference.penalised.paths import Lasso, Penalty, Ridge
from priorbench.inference.penalised.tuning import Model, fit_path

_BETA, _RHO = np.array([3, 1.5, 0, 0, 2, 0, 0, 0]), 0.5
# The second sample tunes the penalty. The error on new data is known in closed form.
_DESIGN = {"beta": _BETA, "sigma": 3, "n_train": 20, "n_test": 20}
_DESIGN["predictors"] = {"kind": "autoregressive", "rho": _RHO}
_THEIR_TABLE: dict[str, tuple[Penalty, float, float]] = {
    "Lasso": (Lasso(), 3.06, 0.31),
    "Ridge": (Ridge(), 4.49, 0.46),
}


def check_rivals(replicates: int, seed: int) -> pd.DataFrame:
    samples = [Scenario(seed, "Zou and Hastie", _DESIGN).make(r + 1) for r in range(replicates)]
    covariance, rows = toeplitz(_RHO ** np.arange(len(_BETA))), []
    for label, (penalty, *theirs) in _THEIR_TABLE.items():
        errors = []
        for data in samples:
            x, y, validation = data.x, data.y, (data.x_test, data.y_test)
            path = fit_path(penalty, x, y, penalty.grid(x - x.mean(axis=0), y - y.mean()))
            intercept, *slopes = path[:, Model().deviance(path, *validation).argmin()]
            errors.append(intercept**2 + (slopes - _BETA) @ covariance @ (slopes - _BETA))
        ours = bootstrap_median(np.array(errors), seed, "Zou and Hastie", label)
        rows.append((label, *side_by_side(ours.median, ours.se, *theirs)))
    return pd.DataFrame(rows, columns=["label", *COLUMNS])
