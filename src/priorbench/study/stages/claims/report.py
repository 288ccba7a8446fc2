"""What the report shows of the claims."""

import math
from functools import partial
from typing import Any

import pandas as pd

from priorbench.assess.verdicts import UNTESTABLE
from priorbench.report.numbers import MISSING, with_interval
from priorbench.report.tables import Evidence, Tables, condition_and_method, labels, listing
from priorbench.study.simulation.report.claims import claims_of_parts
from priorbench.study.stage import Table
from priorbench.study.stages.aircraft.report import CELLS_OF_CLAIMS


def _margin(row: Any) -> str:
    low, high = row.margin_low, row.margin_high
    if math.isnan(low):
        return MISSING
    if low == 0 or high == math.inf:
        return f"< {high:.3g}" if low == 0 else f"> {low:.3g}"
    return f"{low:.3g}–{high:.3g}"


def _estimate(row: Any) -> str:
    return with_interval(row.estimate, row.lower, row.upper, 3)


def _judged(name: str, headings: tuple[str, str], tables: Tables) -> pd.DataFrame:
    return listing(
        tables[name],
        {
            headings[0]: lambda row: row.statement,
            headings[1]: lambda row: row.verdict,
            "Estimate": _estimate,
            "Margin": _margin,
            "Evidence": lambda row: f"{row.measure.rstrip('.')}. {row.note}".strip(),
        },
    )


def _evidence(name: str, tables: Tables) -> list[Evidence]:
    parts = tables["claim_parts"]
    keys = claims_of_parts(parts, tables["methods"]) if len(parts) else []
    return [
        Evidence(
            table=row.shown_in,
            cells=CELLS_OF_CLAIMS.get(row.claim, [_estimate(row), row.measure]),
            rows=[place for place, key in enumerate(keys, 1) if key == row.claim],
        )
        for row in tables[name].itertuples()
    ]


def _parts(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["claim_parts"],
        {
            "Claim": lambda row: f"({row.claim})",
            **condition_and_method(tables),
            "Against": lambda row: labels(tables, "method")[row.reference],
            "Pairs": lambda row: row.pairs,
            "Ratio": lambda row: with_interval(row.ratio, row.ratio_lower, row.ratio_upper, 3),
            "Margin": _margin,
            "Verdict": lambda row: UNTESTABLE if row.unconfirmed else row.verdict,
            "As recalled": lambda row: row.verdict if row.unconfirmed else MISSING,
        },
    )


TABLES = {
    "claims": Table(
        "The sources' claims. Each estimate has a 95% interval for its Monte Carlo error, "
        "unless the evidence says otherwise. Where a claim rests on several comparisons, the "
        "one that decides it is shown.",
        partial(_judged, "claims", ("Claim", "Verdict")),
        partial(_evidence, "claims"),
    ),
    "questions": Table(
        "Our own questions, which no source answers. They are judged as claim (a) is.",
        partial(_judged, "questions", ("Question", "Answer")),
        partial(_evidence, "questions"),
    ),
    "claim_parts": Table(
        "Every comparison behind the lettered claims and our questions: the median paired ratio, "
        "with a 95% bootstrap interval.",
        _parts,
    ),
}
