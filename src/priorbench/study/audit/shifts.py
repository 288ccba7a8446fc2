"""How the mean of each measure moved from one run to another, with its Monte Carlo error."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.summaries import CELL, Mean, summarise
from priorbench.report.numbers import with_error
from priorbench.report.text_table import text_table
from priorbench.study.simulation.fitting.measuring import DATA_TOLERANCE

_KEYS = [*CELL, "measure"]


def joined_fits(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Side by side, with `same_data` where both runs fitted one data set."""
    both = first.merge(
        second, on=[*CELL, "replicate"], how="outer", suffixes=(" 1", " 2"), indicator=True
    )
    fingerprints = both["fingerprint 1"], both["fingerprint 2"]
    same = np.isclose(*fingerprints, rtol=DATA_TOLERANCE, atol=0, equal_nan=True)
    return both.assign(same_data=same & (both["_merge"] == "both"))


def shifts(first: pd.DataFrame, second: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame:
    """A row for each condition, method and measure that either run has a value for.

    `change` is the second mean less the first. Each mean is a sum over data sets, so its error is
    that of a sum of independent terms, in which a data set that both runs fitted gives one term.
    With all data sets shared, that is the paired error; with none, the errors add in quadrature.
    """
    columns = [*CELL, "replicate", "fingerprint", *measures]
    runs = [fits.reindex(columns=columns) for fits in (first, second)]
    means = [summarise(fits, measures, Mean()).query("usable > 0") for fits in runs]
    table = pd.merge(
        *(part[[*_KEYS, "mean", "se"]] for part in means),
        on=_KEYS,
        how="outer",
        suffixes=("_1", "_2"),
    )
    both = joined_fits(*runs)
    cells, errors = [both[key] for key in CELL], []
    for measure in measures:
        one, other = (_terms(both[f"{measure} {run}"], cells) for run in (1, 2))
        squares = ((other - one) ** 2).where(both["same_data"], one**2 + other**2)
        found = {
            "error": np.sqrt(squares.groupby(cells).sum()),
            "shared": both["same_data"].groupby(cells).mean(),
        }
        errors.append(pd.DataFrame(found).assign(measure=measure).reset_index())
    table = table.merge(pd.concat(errors), on=_KEYS)
    return table.assign(
        change=table["mean_2"] - table["mean_1"],
        error=table["error"].where(table["se_1"].notna() & table["se_2"].notna()),
    )


def _terms(values: pd.Series, cells: list[Any]) -> pd.Series:
    """Each fit's part in the error of its cell's mean."""
    values = values.astype(float).replace([np.inf, -np.inf], np.nan)
    groups = values.groupby(cells)
    count = groups.transform("count")
    terms: pd.Series = (values - groups.transform("mean")) / np.sqrt(count * (count - 1))
    return terms.fillna(0.0)


def describe(table: pd.DataFrame, most: int) -> Iterator[str]:
    """A line for each measure, and then the `most` changes that are largest beside their errors."""
    shared = table.dropna(subset="change")
    moved = shared[shared["change"].abs() > 1e-9 * shared["mean_1"].abs()]
    for measure, rows in table.groupby("measure", sort=False):
        own = moved[moved["measure"] == measure]
        line = f"{measure}: {len(own):,} of {rows['change'].count():,} means changed"
        if len(own):
            line += (
                f", {(own['change'].abs() > 2 * own['error']).sum():,} by over two standard errors"
            )
        for run, lacking in (("first", "mean_2"), ("second", "mean_1")):
            if alone := rows[lacking].isna().sum():
                line += f"; {alone:,} only in the {run} run"
        yield line
    if len(moved):
        order = (-moved["change"].abs() / moved["error"]).fillna(0).argsort(kind="stable")
        yield ""
        yield from as_lines(moved.iloc[order], most)


def as_lines(table: pd.DataFrame, most: int) -> Iterator[str]:
    """Both values and the change, with Monte Carlo errors in brackets."""
    rows = table.head(most)
    pairs = {
        "first": ("mean_1", "se_1"),
        "second": ("mean_2", "se_2"),
        "change": ("change", "error"),
    }
    shown = rows[_KEYS].assign(
        **{
            name: list(map(with_error, rows[value], rows[se]))
            for name, (value, se) in pairs.items()
        },
        data=rows["shared"].map({1.0: "same", 0.0: "other"}).fillna("partly same"),
    )
    yield from text_table(shown.set_index("condition")).splitlines()
    if len(table) > most:
        yield f"and {len(table) - most:,} more"
