"""The facts behind the report's sentences, each computed from the tables."""

from typing import Any

from priorbench import priors
from priorbench.assess import bootstrap
from priorbench.assess.means import RELATIVE_PRECISION
from priorbench.report.tables import Tables, labels

SHRINKAGE = priors.NAMES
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


def standings(tables: Tables) -> list[dict[str, Any]]:
    """For each measure with a direction: where methods clearly differ from the reference."""
    names, found = labels(tables, "method"), []
    for measure in tables["measures"].query("better in ['lower', 'higher']").itertuples():
        rows = tables["differences"].dropna(subset="lower")
        rows = rows[rows["measure"] == measure.measure]
        below, above = rows["upper"] < 0, rows["lower"] > 0
        better, worse = (below, above) if measure.better == "lower" else (above, below)
        for reference, own in rows.assign(gain=better, loss=worse).groupby("reference", sort=False):
            counts = own.groupby("method", sort=False).agg(
                cells=("gain", "size"), better=("gain", "sum"), worse=("loss", "sum")
            )
            methods = list(counts.assign(label=counts.index.map(names)).itertuples())
            found.append(
                {"measure": measure.label, "reference": names[reference], "methods": methods}
            )
    return found


def stand_ins(tables: Tables, reference: str) -> dict[str, int]:
    """The methods that take the reference's place, and in how many conditions."""
    used = tables["differences"].drop_duplicates("condition")["reference"]
    others = used[(used != reference) & ~used.str.startswith(f"{reference}[")]
    return dict(others.map(labels(tables, "method")).value_counts(sort=False))


def precision(tables: Tables, wanted: Any) -> list[dict[str, Any]]:
    """For each measure, the replicates that half of its means would need, and that all would."""
    found, absolute = [], wanted if isinstance(wanted, dict) else {}
    for measure, rows in tables["summary"].dropna(subset="needed").groupby("measure", sort=False):
        share = RELATIVE_PRECISION if wanted is None or isinstance(wanted, dict) else wanted
        found.append(
            {
                "label": labels(tables, "measure")[measure],
                "error": f"{absolute[measure]:g}"
                if measure in absolute
                else f"{100 * share:g}% of the mean",
                "typical": int(rows["needed"].quantile(0.5, interpolation="higher")),
                "most": int(rows["needed"].max()),
            }
        )
    return found
