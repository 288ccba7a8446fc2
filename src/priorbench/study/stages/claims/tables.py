"""The verdicts, and the checks against other people's figures."""

import math
from functools import partial
from typing import Any

import pandas as pd

from priorbench.assess.verdicts import UNTESTABLE
from priorbench.report.numbers import MISSING, with_interval
from priorbench.report.tables import Tables, condition_and_method, labels, listing
from priorbench.study.stage import Table


def _margin(row: Any) -> str:
    low, high = row.margin_low, row.margin_high
    if math.isnan(low):
        return MISSING
    if low == 0 or high == math.inf:
        return f"< {high:.3g}" if low == 0 else f"> {low:.3g}"
    return f"{low:.3g}–{high:.3g}"


def _judged(name: str, headings: tuple[str, str], tables: Tables) -> pd.DataFrame:
    return listing(
        tables[name],
        {
            headings[0]: lambda row: row.statement,
            headings[1]: lambda row: row.verdict,
            "Estimate": lambda row: with_interval(row.estimate, row.lower, row.upper, 3),
            "Margin": _margin,
            "Evidence": lambda row: f"{row.measure.rstrip('.')}. {row.note}".strip(),
        },
    )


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
        lambda tables: tables["claims"]["shown_in"],
    ),
    "questions": Table(
        "Our own questions, which no source answers. They are judged as claim (a) is.",
        partial(_judged, "questions", ("Question", "Answer")),
        lambda tables: tables["questions"]["shown_in"],
    ),
    "claim_parts": Table(
        "Every comparison behind the lettered claims and our questions: the median paired ratio, "
        "with a 95% bootstrap interval.",
        _parts,
    ),
}
