"""The facts behind the report's sentences, each computed from the tables."""

import math
from typing import Any

from priorbench.priors.parts.prior import about
from priorbench.report.layouts_shared import Tables, labels


def prediction(tables: Tables) -> list[dict[str, Any]]:
    """By regime and scope: how far priors are from the reference, and which clearly differ."""
    paired = tables["paired"].dropna(subset=["ratio"]).merge(tables["conditions"], on="condition")
    full = tables["methods"].query("kind == 'full'")["method"]
    paired = paired[paired["method"].isin(full)]
    paired["method_label"] = paired["method"].map(labels(tables, "method"))
    found = []
    for _, rows in paired.groupby(["beyond", paired["p"] >= paired["n_train"]]):
        ordered = list(rows.sort_values("ratio").itertuples())
        found.append(
            {
                "regime": " and ".join(rows["regime"].unique()),
                "beyond": rows["beyond"].any(),
                "conditions": rows["condition"].nunique(),
                "reference": labels(tables, "method")[ordered[0].reference],
                "best": ordered[0],
                "worst": ordered[-1],
                "comparisons": len(rows),
                "intervals": int(rows["ratio_upper"].count()),
                "better": int((rows["ratio_upper"] < 1).sum()),
                "worse": int((rows["ratio_lower"] > 1).sum()),
            }
        )
    return found


def safest(tables: Tables) -> list[Any]:
    """For the priors that ran everywhere, the worst ratio to a condition's best, least first."""
    guide = tables["guide"].dropna(subset="ratio_upper")
    everywhere = (
        guide.groupby("method")["condition"].transform("size") == guide["condition"].nunique()
    )
    worst = guide[everywhere].sort_values("ratio").drop_duplicates("method", keep="last")
    named = worst.assign(
        label=worst["method"].map(labels(tables, "method")),
        place=worst["condition"].map(labels(tables, "condition")),
    )
    return list(named.itertuples())


def ranges(tables: Tables, table: str, column: str, kinds: list[str]) -> list[Any]:
    """The rows with the least and the greatest value among methods of these kinds, if any."""
    methods = tables["methods"][["method", "kind", "label"]]
    rows = tables[table].dropna(subset=column).merge(methods[methods["kind"].isin(kinds)])
    rows["place"] = rows["condition"].map(labels(tables, "condition"))
    ordered = list(rows.sort_values(column).itertuples())
    return [ordered[0], ordered[-1]] if ordered else []


def real_data(tables: Tables) -> list[dict[str, Any]]:
    rows = tables["real_data"].assign(label=lambda t: [about(name).label for name in t["prior"]])
    return [
        {"first": next(cell.itertuples()), "worse": list(cell.loc[cell["worse"], "label"])}
        for _, cell in rows.groupby("dataset", sort=False)
    ]


def consistency(tables: Tables) -> dict[str, Any]:
    """The robust prior's first and last row under each truth."""
    rows = tables["consistency"].query("prior == 'robust'").sort_values("n")
    return {truth: list(cell.iloc[[0, -1]].itertuples()) for truth, cell in rows.groupby("truth")}


def aircraft(tables: Tables) -> dict[str, Any]:
    rows = {(r.source, r.scale, r.term): r for r in tables["aircraft_posterior"].itertuples()}
    ours = {term: row for (*kind, term), row in rows.items() if kind == ["priorbench", "beta"]}
    theirs = {term: rows["textbook", "beta", term] for term in ours}
    ranked = list(tables["aircraft_dic"].sort_values("dic").itertuples())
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
        "close_models": sum(row.dic - ranked[0].dic < 2 for row in ranked),
        "misfits": list(check.loc[(check["p_value"] - 0.5).abs() > 0.475, "statistic"]),
    }
