"""What a report opens with on one estimand: each method's worst bias and worst coverage."""

from typing import Any

import pandas as pd
from scipy.special import bdtr, ndtr, stdtr

from priorbench.assess.bootstrap import FEWEST_FOR_INTERVAL
from priorbench.assess.summaries import CELL, ROUNDING
from priorbench.core.estimates import ALPHA
from priorbench.report.tables import Tables, labels
from priorbench.study.simulation.report.inference_tables import performance_cell

# A study has many cells, so a fault is called clear only at a chance like that of three errors.
_CHANCE = ndtr(-3)


def _rows_of(tables: Tables, estimand: str) -> pd.DataFrame:
    rows = tables["estimands"][tables["estimands"]["estimand"] == estimand]
    return rows.merge(tables["convergence"][[*CELL, "fits"]]).assign(
        label=lambda rows: rows["method"].map(labels(tables, "method")),
        place=lambda rows: rows["condition"].map(labels(tables, "condition")),
    )


def with_shortfalls(tables: Tables, estimand: str) -> pd.DataFrame:
    """The rows that have intervals enough, whether those clearly cover too seldom,
    and whether every fit gave one."""
    rows = _rows_of(tables, estimand)
    rows = rows[rows["intervals"] >= FEWEST_FOR_INTERVAL]
    hits = (rows["coverage"] * rows["intervals"]).round()
    chance = bdtr(hits, rows["intervals"].astype(int), 1 - ALPHA)
    return rows.assign(is_short=chance < _CHANCE, is_whole=rows["intervals"] == rows["fits"])


def opening(tables: Tables, estimand: str, reference: str) -> dict[str, Any]:
    rows, covered = _rows_of(tables, estimand), with_shortfalls(tables, estimand)
    estimated = rows[rows["replicates"] >= FEWEST_FOR_INTERVAL]
    size = estimated["bias"].abs()
    chance = stdtr(estimated["replicates"] - 1, -size / estimated["bias_mcse"])
    is_biased = (chance < _CHANCE) & (size > ROUNDING * estimated["truth"].abs().fillna(1))
    return {
        "bias": _worst(estimated.assign(is_clear=is_biased, badness=size), "bias"),
        "coverage": _worst(
            covered.assign(is_clear=covered["is_short"], badness=-covered["coverage"]), "coverage"
        ),
        "reference": _of_one(covered[covered["method"] == reference]),
        "lacking": int((rows["fits"] - rows["replicates"]).sum()),
    }


def _of_one(rows: pd.DataFrame) -> dict[str, Any]:
    """One method's coverage over its conditions, if it has several."""
    if len(rows) < 2:
        return {}
    rows = rows.assign(text=[performance_cell("coverage", row) for row in rows.itertuples()])
    rows = rows.sort_values("coverage", kind="stable")
    return {
        "label": rows["label"].iloc[0],
        "short": list(rows[rows["is_short"]].itertuples()),
        "rest": list(rows[~rows["is_short"]].itertuples()),
    }


def _worst(rows: pd.DataFrame, measure: str) -> list[dict[str, Any]]:
    """Each method's worst condition, of the clear ones if it has any. The worst comes first."""
    ordered = rows.sort_values(["is_clear", "badness"], ascending=False, kind="stable")
    clear, counts = rows.groupby("method")["is_clear"].sum(), rows["method"].value_counts()
    return [
        {
            "label": row.label,
            "place": row.place,
            "text": performance_cell(measure, row),
            "faulty": int(clear[row.method]),
            "conditions": int(counts[row.method]),
        }
        for row in ordered.drop_duplicates("method").itertuples()
    ]
