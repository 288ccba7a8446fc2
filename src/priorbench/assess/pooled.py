"""Methods compared over several conditions at once."""

import numpy as np
import pandas as pd

COLUMNS = ["method", "conditions", "excess", "se"]
_CELL = ["condition", "method"]


def excess_over_best(fits: pd.DataFrame, measure: str) -> pd.DataFrame:
    """By what share each method's mean of a positive measure exceeds the best one's, least first.

    The log mean is fitted as a condition's effect plus a method's. Where every method ran
    everywhere, that gives the geometric mean over conditions of the ratio of means. A method
    that ran in half of the conditions or fewer is left out. The error is the Monte Carlo error,
    by the delta method, and allows for the methods having seen the same data.
    """
    fits = fits[np.isfinite(fits[measure].astype(float))]
    cells = fits.groupby(_CELL, sort=False)[measure]
    means, counts = cells.transform("mean"), cells.transform("size")
    logs = np.log(cells.mean().astype(float).loc[lambda mean: mean > 0]).unstack()
    logs = logs.loc[:, logs.notna().mean() > 0.5].dropna(how="all")
    if logs.empty:
        return pd.DataFrame(columns=COLUMNS)
    ran = logs.notna().astype(float)
    shares = ran.div(ran.sum(axis=1), axis=0)
    inverse = np.linalg.pinv(np.diag(ran.sum()) - shares.T @ ran, rtol=1e-10, hermitian=True)
    effects = inverse @ logs.sub(logs.mean(axis=1), axis=0).sum()
    best = effects.argmin()
    influence = (fits[measure] / means - 1) / np.sqrt(counts * (counts - 1))
    influence = fits.assign(value=influence)[fits["condition"].isin(logs.index)].pivot(
        index=["condition", "replicate"], columns="method", values="value"
    )
    each = influence[logs.columns].astype(float).fillna(0.0).to_numpy()
    each = each - each.sum(axis=1)[:, None] * shares.loc[influence.index.droplevel(1)].to_numpy()
    errors = np.linalg.norm(each @ (inverse - inverse[best]).T, axis=0)
    # A single replicate says nothing of its own error.
    single = logs.columns.isin(fits.loc[counts == 1, "method"])
    ratios, errors = (
        np.exp(effects - effects[best]),
        np.where(single | single[best], np.nan, errors),
    )
    columns = logs.columns, ran.sum().to_numpy(int), ratios - 1, ratios * errors
    table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
    return table.sort_values("excess", kind="stable", ignore_index=True)
