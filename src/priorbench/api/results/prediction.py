"""Predictions for new rows, from posterior draws."""

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.posterior import Posterior
from priorbench.core.seeds import named_rng
from priorbench.families.parts.family import Family
from priorbench.numerics.summary import tails

COLUMNS = ["mean", "mean_lower", "mean_upper", "new_lower", "new_upper"]
_NEW_OBSERVATIONS = 8000


def predict_from_draws(
    family: Family, posterior: Posterior, x: Floats, scale: Floats, rows: pd.Index, level: float
) -> pd.DataFrame:
    intercept, slopes, ends = (
        posterior.pooled("intercept"),
        posterior.pooled("slopes"),
        tails(level),
    )
    copies = -(-_NEW_OBSERVATIONS // len(intercept))
    dispersion = np.tile(posterior.dispersions, copies)
    result = np.empty((len(x), len(COLUMNS)))
    # Every row gets the same random numbers, so its interval does not depend on the other rows.
    rng = named_rng("prediction")
    start = rng.bit_generator.state
    for index, row in enumerate(x):
        eta = intercept + row @ slopes
        with np.errstate(over="ignore"):
            mean = scale[index] * family.rate(eta)
        if not np.isfinite(mean).all() or (family.link == "inverse" and eta.min() <= 0):
            raise InputError(
                f"New {rows.name or 'row'} {rows[index]} is too far from the data: the "
                f"{family.link} link gives it no valid mean."
            )
        rng.bit_generator.state = start
        new = np.sort(family.simulate(rng, np.tile(eta, copies), scale[index], dispersion))
        # Order statistics, so that counts get whole numbers.
        new_ends = new[[int(end * len(new)) for end in ends]]
        result[index] = mean.mean(), *np.quantile(mean, ends), *new_ends
    return pd.DataFrame(result, rows, COLUMNS)
