"""The claims of van Erp, Oberski and Mulder (2019), judged on paired ratios."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from priorbench.assess.verdicts import ORDER, Claim, Part, judge, of_most
from priorbench.study.stages.simulation.pairing import compare_pairs

Tables = Mapping[str, pd.DataFrame]
_SPARSE_PRIORS = ("horseshoe", "regularized_horseshoe", "hyperlasso")
_ALIKE = {
    "full": "the priors predict like each other",
    "empirical": "empirical Bayes predicts like them",
    "penalised": "penalised least squares predicts like them",
    "unpenalised": "forward selection and least squares predict like them",
}


def judge_stage(tables: Tables, margins: Mapping[str, Any], seed: int) -> Iterator[Claim | Part]:
    parts = _judge_parts(tables, margins, seed)
    yield from (Part(*row) for row in parts.itertuples(index=False))
    yield from _claims(parts, tables)


def _judge_parts(tables: Tables, margins: Mapping[str, Any], seed: int) -> pd.DataFrame:
    """Every comparison that bears on a claim."""
    conditions, methods, fits = tables["conditions"], tables["methods"], tables["fits"]
    tall = conditions.loc[conditions["p"] < conditions["n_train"], "condition"]
    wide = conditions.loc[conditions["p"] > conditions["n_train"], "condition"]
    full = methods[methods["kind"] == "full"]
    sparse = full["prior"].isin(_SPARSE_PRIORS)
    pairs = product(full.loc[sparse, "method"], full.loc[~sparse, "method"])
    evidence = {
        "a": (tables["paired"][tables["paired"]["condition"].isin(tall)], *margins["alike"]),
        "b": (tables["widths"], 0.0, margins["narrower"]),
        "c": (
            compare_pairs(fits[fits["condition"].isin(wide)], pairs, seed),
            0.0,
            margins["better"],
        ),
    }
    rows = [
        row
        | {"claim": claim, "margin_low": low, "margin_high": high}
        | {"verdict": judge(row["ratio_lower"], row["ratio_upper"], low, high)}
        for claim, (ratios, low, high) in evidence.items()
        for row in ratios.merge(conditions[["condition", "beyond"]]).to_dict("records")
    ]
    return pd.DataFrame(rows, columns=Part._fields)


def _claims(parts: pd.DataFrame, tables: Tables) -> Iterator[Claim]:
    methods, conditions = (tables[f"{kind}s"].set_index(kind) for kind in ("method", "condition"))
    parts = parts.assign(
        kind=parts["method"].map(methods["kind"]),
        own=parts["method"].map(methods["label"]),
        other=parts["reference"].map(methods["label"]),
        place=parts["condition"].map(conditions["label"]),
        unconfirmed=parts["condition"].map(conditions["source"].str.contains("unconfirmed")),
    )
    theirs = parts[~parts["beyond"].astype(bool)]
    for kind, words in _ALIKE.items():
        group = theirs[(theirs["claim"] == "a") & (theirs["kind"] == kind)]
        if len(group):
            yield _of_all(f"a_{kind}", f"(a) For p < n, {words}", "PMSE", group)
    for method, group in theirs[theirs["claim"] == "b"].groupby("method", sort=False):
        statement = "(b) Bootstrap intervals are much narrower than credible ones: "
        yield _of_all(f"b_{method}", statement + group["other"].iloc[0], "Width", group)
    for (condition, method), group in parts[parts["claim"] == "c"].groupby(
        ["condition", "method"], sort=False
    ):
        middle = group.sort_values("ratio").iloc[len(group) // 2]
        statement = f"(c) For p > n, much lower PMSE than most other priors: {middle['own']}"
        statement += f", in {middle['place']}" * bool(middle["beyond"])
        yield _claim(f"c_{condition}_{method}", statement, "PMSE", group, middle)._replace(
            verdict=of_most(group["verdict"])
        )


def _of_all(key: str, statement: str, measure: str, group: pd.DataFrame) -> Claim:
    """A claim that needs every part to hold. The part least kind to it decides, and is shown."""
    alike = group["margin_low"].iloc[0] > 0
    distance = np.abs(np.log(group["ratio"])) if alike else group["ratio"]
    ranked = group.assign(rank=group["verdict"].map(ORDER.index), distance=distance)
    return _claim(key, statement, measure, group, ranked.sort_values(["rank", "distance"]).iloc[-1])


def _claim(key: str, statement: str, measure: str, group: pd.DataFrame, shown: pd.Series) -> Claim:
    counts = [int((group["verdict"] == verdict).sum()) for verdict in ORDER]
    about = f"{measure} of {shown['own']} over {shown['other']}; {shown['place']}"
    about += ", whose design is unconfirmed" * bool(shown["unconfirmed"])
    numbers = shown[["ratio", "ratio_lower", "ratio_upper", "margin_low", "margin_high"]]
    return Claim(key, statement, shown["verdict"], about, *numbers)._replace(
        note=f"Comparisons: {counts[0]} for, {counts[2]} against, {counts[1]} open.",
        beyond=bool(shown["beyond"]),
    )
