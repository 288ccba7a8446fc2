"""The verdicts, and the checks against other people's figures."""

import math
from typing import Any

import pandas as pd

from priorbench.report.layouts_shared import Layouts, Tables, condition_and_method, labels, listing
from priorbench.report.numbers import MISSING, fixed, with_error, with_interval


def _margin(row: Any) -> str:
    low, high = row.margin_low, row.margin_high
    if math.isnan(low):
        return MISSING
    if low == 0 or high == math.inf:
        return f"< {high:.3g}" if low == 0 else f"> {low:.3g}"
    return f"{low:.3g}–{high:.3g}"


def _claims(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["claims"],
        {
            "Claim": lambda row: row.statement,
            "Verdict": lambda row: row.verdict,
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
            "Verdict": lambda row: row.verdict,
        },
    )


_SIDE_BY_SIDE = {
    "Ours": lambda row: with_error(row.ours, row.our_se, 2),
    "Theirs": lambda row: with_error(row.theirs, row.their_se, 2),
    "Gap": lambda row: fixed(row.gap, 1),
    "Agrees": lambda row: "yes" if row.agrees else "no",
}


def _published(tables: Tables) -> pd.DataFrame:
    return listing(
        tables["published"],
        {
            **condition_and_method(tables),
            **_SIDE_BY_SIDE,
            "Why it need not": lambda row: row.note if isinstance(row.note, str) else "",
        },
    )


def _zou_hastie(tables: Tables) -> pd.DataFrame:
    return listing(tables["zou_hastie"], {"Method": lambda row: row.label, **_SIDE_BY_SIDE})


LAYOUTS: Layouts = {
    "claims": _claims,
    "claim_parts": _parts,
    "published": _published,
    "zou_hastie": _zou_hastie,
}
