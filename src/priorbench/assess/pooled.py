"""Methods compared over several conditions at once."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from priorbench.assess.ranking import FEWEST_RANKED
from priorbench.assess.summaries import ROUNDING

COLUMNS = ["method", "conditions", "excess", "se", "failed", "replicates"]
_REPLICATE = ["condition", "replicate"]


def failures_by_method(fits: pd.DataFrame) -> pd.Series:
    """Failures on data sets that some other method could fit. Those are the method's own."""
    return _failed_alone(fits).groupby(fits["method"], sort=False).sum()


def best_of(losses: pd.Series, fits: pd.DataFrame, oracles: Collection[str] = ()) -> str:
    """The method with the least loss. One that failed may have been spared the hardest data sets,
    so it comes after all that did not. So does one with too few replicates. Oracles come last."""
    too_few = fits["method"].value_counts()[losses.index] < FEWEST_RANKED
    keys = losses, too_few, failures_by_method(fits)[losses.index], losses.index.isin(oracles)
    return str(losses.index[np.lexsort(keys)[0]])


def _failed_alone(fits: pd.DataFrame) -> pd.Series:
    failed = fits.get("status", pd.Series("ok", fits.index)) == "failed"
    return failed & ~failed.groupby([fits[key] for key in _REPLICATE]).transform("all")


def excess_over_best(
    fits: pd.DataFrame, measure: str, oracles: Collection[str] = ()
) -> pd.DataFrame:
    """By what share each method's mean of a positive measure exceeds the best one's.

    The log mean is fitted as a condition's effect plus a method's. Where every method ran
    everywhere, that gives the geometric mean over conditions of the ratio of means. A method
    that ran in half of the conditions or fewer is left out. The error is the Monte Carlo error,
    by the delta method, and allows for the methods having seen the same data.

    A method that lacks some data sets is compared on the others alone. If it failed on them, it is
    never the best: its excess may then be negative. So may that of one of the `oracles`, which are
    never the best either. The best method comes first, and the rest by their excess.
    """
    fits = fits.reset_index(drop=True)
    fits = fits.assign(failed=_failed_alone(fits), value=fits[measure].astype(float))
    cells = {name: _log_means(cell) for name, cell in fits.groupby("condition")}
    logs = pd.DataFrame({name: means for name, (means, _) in cells.items()}).T
    logs = logs.dropna(how="all").reindex(columns=fits["method"].unique())
    logs = logs.loc[:, logs.notna().mean() > 0.5].dropna(how="all")
    if logs.empty or logs.columns.isin(oracles).all():
        return pd.DataFrame(columns=COLUMNS)

    ran = logs.notna().astype(float)
    shares = ran.div(ran.sum(axis=1), axis=0)
    inverse = np.linalg.pinv(np.diag(ran.sum()) - shares.T @ ran, rtol=1e-10, hermitian=True)
    effects = inverse @ logs.sub(logs.mean(axis=1), axis=0).sum()
    failed = failures_by_method(fits)[logs.columns].to_numpy()
    best = list(logs.columns).index(best_of(pd.Series(effects, logs.columns), fits, oracles))

    influence = pd.concat({name: cells[name][1] for name in logs.index})
    each = influence.reindex(columns=logs.columns).fillna(0.0).to_numpy()
    each = each - each.sum(axis=1)[:, None] * shares.loc[influence.index.droplevel(1)].to_numpy()
    errors = np.linalg.norm(each @ (inverse - inverse[best]).T, axis=0)
    # A single replicate says nothing of its own error.
    counts = fits[np.isfinite(fits["value"])].groupby(["method", "condition"]).size()
    single = counts.groupby("method").min()[logs.columns].to_numpy() == 1
    errors = np.where(single | single[best], np.nan, errors)

    gaps = effects - effects[best]
    ratios = np.exp(np.where(np.abs(gaps) < ROUNDING, 0.0, gaps))
    columns = (
        logs.columns,
        ran.sum().to_numpy(int),
        ratios - 1,
        ratios * errors,
        failed,
        counts.groupby("method").sum()[logs.columns].to_numpy(),
    )
    table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
    return table.iloc[np.lexsort((ratios, table.index != best))].reset_index(drop=True)


def _log_means(cell: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """In one condition: each method's log mean, and each replicate's part in the error of that."""
    values = cell.pivot(index="replicate", columns="method", values="value")
    values = values.where(np.isfinite(values))
    values = values.loc[:, values.mean() > 0]
    logs, influence = _with_influence(values)
    failures = cell.groupby("method")["failed"].sum()[values.columns]
    # A method may lack just the hardest data sets, having failed on them or been given fewer.
    # The best complete method tells how much easier the rest were.
    partial = (failures > 0) | (values.count() < values.count().max())
    if partial.any():
        guide = values.columns[np.lexsort((logs, -values.count(), failures))[0]]
        for method in values.columns[partial].difference([guide]):
            shared_logs, shared_influence = _with_influence(values[[method, guide]].dropna())
            logs[method] = logs[guide] + shared_logs[method] - shared_logs[guide]
            of_ratio = shared_influence[method] - shared_influence[guide]
            influence[method] = influence[guide].add(of_ratio, fill_value=0.0)
    return logs, influence


def _with_influence(values: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    counts = values.count()
    return np.log(values.mean()), (values / values.mean() - 1) / np.sqrt(counts * (counts - 1))
