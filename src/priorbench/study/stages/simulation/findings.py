"""The facts behind the report's sentences, each computed from the tables."""

from typing import Any

from priorbench.assess import bootstrap
from priorbench.report.tables import Tables, labels

RESAMPLES, FEWEST_FOR_INTERVAL = bootstrap.RESAMPLES, bootstrap.FEWEST_FOR_INTERVAL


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
