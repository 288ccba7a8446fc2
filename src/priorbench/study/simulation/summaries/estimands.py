"""How well each estimand is estimated.

The measures and their Monte Carlo errors are those of Morris, White and Crowther (2019), Table 6.
That of the empirical standard error does not assume normal estimates.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.estimands import PARTS, PERFORMANCE
from priorbench.assess.summaries import CELL
from priorbench.core.estimates import Term

Names = Mapping[str, list[str]]  # of each cell's estimands
_OF_ENDS = ("lower_coverage", "upper_coverage", "rejection")
MEASURES = ("bias", "empirical_se", "model_se", "coverage", "mse", *_OF_ENDS, "width")
COLUMNS = [*CELL, "estimand", "truth", "replicates", "intervals"]
COLUMNS += [f"{name}{end}" for name in MEASURES for end in ("", "_mcse")]
_OF_ESTIMATES = [part for part in PARTS if part != "covered"]


def _alike(fits: pd.DataFrame, names: Names) -> Iterator[tuple[list[str], pd.DataFrame]]:
    """The fits that have the same estimands, with the `order` of their cells."""
    measured = fits.dropna(subset="estimand_truth")
    measured = measured.assign(order=measured.groupby(CELL, sort=False).ngroup())
    for own in dict.fromkeys(map(tuple, names.values())):
        places = [place for place, listed in names.items() if tuple(listed) == own]
        alike = measured[measured["condition"].isin(places)]
        # Where a generator changes the number of slopes, a place in the list has another meaning.
        alike = alike[alike["estimand_truth"].map(len) == len(own)]
        if own and len(alike):
            yield list(own), alike


def _matrix(fits: pd.DataFrame, part: str, count: int) -> pd.DataFrame:
    """A row for each fit, and a column for each estimand. An earlier format kept no ends."""
    rows = [np.full(count, np.nan) if row is None else row for row in fits[f"estimand_{part}"]]
    return pd.DataFrame(np.concatenate(rows, dtype=float).reshape(-1, count), copy=False)


def estimands(fits: pd.DataFrame, names: Names) -> pd.DataFrame:
    """A row for each cell, method and estimand, unless the method never estimates it."""
    parts = [_performance(alike, own) for own, alike in _alike(fits, names)]
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    table = pd.concat(parts).sort_values("order", kind="stable")
    return table.loc[table["replicates"] + table["intervals"] > 0, COLUMNS].reset_index(drop=True)


def estimates(fits: pd.DataFrame, names: Names, wanted: Collection[str]) -> pd.DataFrame:
    """A row for each fit and wanted estimand."""
    keys, parts = [*CELL, "replicate"], []
    for own, alike in _alike(fits, names):
        matrices = {part: _matrix(alike, part, len(own)) for part in _OF_ESTIMATES}
        for place in (place for place, name in enumerate(own) if name in wanted):
            values = {part: matrix[place].to_numpy() for part, matrix in matrices.items()}
            parts.append(alike[[*keys, "order"]].assign(estimand=own[place], **values))
    columns = [*keys, "estimand", *_OF_ESTIMATES]
    if not parts:
        return pd.DataFrame(columns=columns)
    table = pd.concat(parts).dropna(subset=["estimate", "lower"], how="all")
    return table.sort_values("order", kind="stable")[columns].reset_index(drop=True)


def _performance(fits: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    def matrix(part: str) -> pd.DataFrame:
        return _matrix(fits, part, len(names))

    def by_cell(values: Any) -> Any:
        return _finite(pd.DataFrame(values)).groupby(fits["order"].to_numpy())

    truth = matrix("truth")
    least, most = by_cell(truth).min(), by_cell(truth).max()
    # About a fixed truth, the errors have the spread of the estimates.
    gaps = _finite(matrix("estimate")) - truth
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
    squares = by_cell(gaps**2)
    found |= {"mse": squares.mean(), "mse_mcse": squares.sem()}
    del gaps, errors, squares  # each is as large as a column of the packs

    variances = by_cell(matrix("se") ** 2)
    found["model_se"] = np.sqrt(variances.mean())
    found["model_se_mcse"] = variances.sem() / (2 * found["model_se"])
    found["intervals"] = by_cell(matrix("covered")).count()
    ends: Any = {end: matrix(end).to_numpy() for end in ("lower", "upper")}
    for name in ("coverage", *_OF_ENDS):
        is_kept = name == "coverage"  # by every format, where the ends are not
        each = (
            matrix("covered") if is_kept else PERFORMANCE[name].of(Term(**ends), truth.to_numpy())
        )
        share, intervals = by_cell(each).mean(), by_cell(each).count()
        error = np.sqrt(share * (1 - share) / intervals.where(intervals > 1))
        found |= {name: share, f"{name}_mcse": error}
    widths = by_cell(matrix("upper") - matrix("lower"))
    found |= {"width": widths.mean(), "width_mcse": widths.sem()}

    cells = fits[[*CELL, "order"]].drop_duplicates("order").sort_values("order")
    rows = cells.merge(pd.DataFrame({"estimand": names}), how="cross")
    return rows.assign(**{name: values.to_numpy().ravel() for name, values in found.items()})


def _finite(values: pd.DataFrame) -> pd.DataFrame:
    return values.where(np.isfinite(values))
