"""How well each slope and contrast is estimated.

The measures and their Monte Carlo errors are those of Morris, White and Crowther (2019), Table 6.
That of the empirical standard error does not assume normal estimates.
"""

from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.estimands import Contrasts, names_of
from priorbench.assess.summaries import CELL

_MEASURES = ("bias", "empirical_se", "model_se", "coverage")
COLUMNS = [*CELL, "estimand", "truth", "replicates", "intervals"]
COLUMNS += [f"{name}{end}" for name in _MEASURES for end in ("", "_mcse")]


def estimands(fits: pd.DataFrame, sizes: dict[str, int], contrasts: Contrasts) -> pd.DataFrame:
    """A row for each cell, method and estimand. `sizes` has each cell's number of slopes."""
    measured = fits.dropna(subset="estimand_truth")
    measured = measured.assign(order=measured.groupby(CELL, sort=False).ngroup())
    parts = []
    for p, alike in measured.groupby(measured["condition"].map(sizes)):
        names = names_of(contrasts, int(str(p)))
        # Where a generator changes the number of slopes, a place in the list has another meaning.
        alike = alike[alike["estimand_truth"].map(len) == len(names)]
        if names and len(alike):
            parts.append(_performance(alike, names))
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    table = pd.concat(parts).sort_values("order", kind="stable")
    return table[COLUMNS].reset_index(drop=True)


def _performance(fits: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    def matrix(column: str) -> pd.DataFrame:
        """A row for each fit, and a column for each estimand."""
        values = np.concatenate(fits[column].tolist(), dtype=float).reshape(-1, len(names))
        values[np.isinf(values)] = np.nan
        return pd.DataFrame(values, copy=False)

    def by_cell(values: pd.DataFrame) -> Any:
        return values.groupby(fits["order"].to_numpy())

    truth = matrix("estimand_truth")
    least, most = by_cell(truth).min(), by_cell(truth).max()
    # About a fixed truth, the errors have the spread of the estimates.
    gaps = matrix("estimand_estimate") - truth
    errors = by_cell(gaps)
    count, spread = errors.count(), errors.std()
    # From the fourth moment, as the estimates of a method that selects are far from normal.
    fourth = by_cell((gaps - errors.transform("mean")) ** 4).mean()
    of_variance = (fourth - spread**4 * (count - 3) / (count - 1)).clip(lower=0) / count
    found = {
        "truth": least.where(least == most),
        "replicates": count,
        "bias": errors.mean(),
        "bias_mcse": spread / np.sqrt(count),
        "empirical_se": spread,
        "empirical_se_mcse": (np.sqrt(of_variance) / (2 * spread)).mask(spread == 0, 0.0),
    }
    del truth, gaps, errors  # each is as large as a column of the packs

    variances = by_cell(matrix("estimand_se") ** 2)
    found["model_se"] = np.sqrt(variances.mean())
    found["model_se_mcse"] = variances.sem() / (2 * found["model_se"])
    covered = by_cell(matrix("estimand_covered"))
    share, intervals = covered.mean(), covered.count()
    found |= {"coverage": share, "intervals": intervals}
    found["coverage_mcse"] = np.sqrt(share * (1 - share) / intervals.where(intervals > 1))

    cells = fits[[*CELL, "order"]].drop_duplicates("order").sort_values("order")
    rows = cells.merge(pd.DataFrame({"estimand": names}), how="cross")
    return rows.assign(**{name: values.to_numpy().ravel() for name, values in found.items()})
