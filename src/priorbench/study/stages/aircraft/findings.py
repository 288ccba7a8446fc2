"""The facts behind the page's sentences."""

import math
from typing import Any

from priorbench.report.tables import Tables


def facts(tables: Tables) -> dict[str, Any]:
    rows = {(r.source, r.scale, r.term): r for r in tables["aircraft_posterior"].itertuples()}
    ours = {term: row for (*kind, term), row in rows.items() if kind == ["priorbench", "beta"]}
    theirs = {term: rows["textbook", "beta", term] for term in ours}
    ranked = list(tables["aircraft_dic"].sort_values("exact_dic").itertuples())
    check = tables["aircraft_check"]
    return {
        "beta": ours,
        "ratio": {term: rows["priorbench", "exp_beta", term] for term in ours},
        "certain": [term for term, row in list(ours.items())[1:] if row.lower * row.upper > 0],
        "year": [math.exp(12 * getattr(ours["airexp"], end)) for end in ("mean", "lower", "upper")],
        "textbook_ess": sorted(row.ess for row in theirs.values()),
        "textbook_gap": max(
            abs(row.mean - theirs[term].mean) / math.hypot(row.mcse, theirs[term].mcse)
            for term, row in ours.items()
        ),
        "dic": ranked,
        "likeliest": max(ranked, key=lambda row: row.probability),
        "inclusion": {
            term: sum(row.probability for row in ranked if term in row.model.split(" + "))
            for term in list(ours)[1:]
        },
        "close_models": sum(row.exact_dic - ranked[0].exact_dic < 2 for row in ranked),
        "misfits": list(check.loc[(check["p_value"] - 0.5).abs() > 0.475, "statistic"]),
    }
