"""Predictions for new rows, from posterior draws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.clusters import Clustering, shifts_of
from priorbench.core.errors import InputError
from priorbench.core.posterior import Posterior
from priorbench.families.parts.family import Family
from priorbench.families.parts.predictive import sorted_quantiles
from priorbench.numerics.summary import tails
from priorbench.numerics.threads import workers

COLUMNS = ["mean", "mean_lower", "mean_upper", "new_lower", "new_upper"]
_VALUES_AT_ONCE = 200_000


class NewRows(NamedTuple):
    labels: pd.Index
    x: Floats
    scale: Floats
    clusters: Sequence[Clustering] = ()


def predict_from_draws(
    family: Family, posterior: Posterior, new: NewRows, level: float
) -> pd.DataFrame:
    rows, x, scale, clusters = new
    intercept, slopes = (
        posterior.pooled("intercept"),
        np.ascontiguousarray(posterior.pooled("slopes")),
    )
    ends, step = np.array(tails(level)), max(_VALUES_AT_ONCE // len(intercept), 1)
    new_ends, result = family.predictive(posterior.dispersions, ends), np.empty((len(x), 5))

    def fill(start: int) -> None:
        some = slice(start, start + step)
        eta = x[some] @ slopes
        eta += intercept + shifts_of(posterior.intercepts, clusters, some)
        with np.errstate(over="ignore", invalid="ignore"):
            rates = family.rate(eta)
            result[some, 0] = scale[some] * rates.mean(axis=1)
        valid = np.isfinite(result[some, 0]) & (family.link != "inverse" or eta.min(axis=1) > 0)
        if not valid.all():
            raise InputError(
                f"New {rows.name or 'row'} {rows[start + valid.argmin()]} is too far from the "
                f"data: the {family.link} link gives it no valid mean."
            )
        result[some, 3:] = new_ends(eta, scale[some], rates)
        result[some, 1:3] = scale[some, None] * sorted_quantiles(rates, ends)

    with workers(None if len(x) > 10 * step else 1) as each:
        list(each(fill, range(0, len(x), step)))
    known = {f"{term.name}_group": np.where(term.levels < 0, "new", "known") for term in clusters}
    return pd.DataFrame(result, rows, COLUMNS, copy=False).assign(**known)
