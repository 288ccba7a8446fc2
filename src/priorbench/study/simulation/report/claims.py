"""The claims of van Erp, Oberski and Mulder (2019), judged on paired ratios."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import pandas as pd

from priorbench.assess.verdicts import (
    ANSWERS,
    UNTESTABLE,
    Claim,
    Part,
    Question,
    Rule,
    judge,
    of_all,
    of_most,
)
from priorbench.study.simulation.summaries.medians import paired_among, within_paper

Tables = Mapping[str, pd.DataFrame]
SPARSE_PRIORS = ("horseshoe", "regularized_horseshoe", "hyperlasso")
_ALIKE = {
    "full": "the priors predict like each other",
    "penalised": "penalised least squares predicts like the priors",
}
_ASKED = {
    "empirical": "does empirical Bayes predict like the priors?",
    "unpenalised": "do forward selection and least squares predict like the priors?",
}
_PARTS = "claim_parts"
EVIDENCE = ("conditions", "methods", "fits", "paired", "widths", "speed")


def judge_stage(tables: Tables, margins: Mapping[str, Any], seed: int) -> Iterator[Claim | Part]:
    parts = _judge_parts(tables, margins, seed)
    yield from (Part(*row) for row in parts.itertuples(index=False))
    yield from _claims(parts, tables)


def _judge_parts(tables: Tables, margins: Mapping[str, Any], seed: int) -> pd.DataFrame:
    """Every comparison that bears on a claim."""
    methods, fits = within_paper(tables["methods"]), tables["fits"]
    # The claims are about simulated linear models.
    conditions = tables["conditions"].query("family == 'normal' and signals == signals")
    tall = conditions.loc[conditions["p"] < conditions["n_train"], "condition"]
    wide = conditions.loc[conditions["p"] > conditions["n_train"], "condition"]
    full = methods[methods["kind"] == "full"]
    sparse = full["prior"].isin(SPARSE_PRIORS)
    pairs = product(full.loc[sparse, "method"], full.loc[~sparse, "method"])
    evidence = {
        "a": (tables["paired"][tables["paired"]["condition"].isin(tall)], *margins["alike"]),
        "b": (tables["widths"], 0.0, margins["narrower"]),
        "c": (
            paired_among(fits[fits["condition"].isin(wide)], pairs, seed),
            0.0,
            margins["better"],
        ),
        **({"d": (tables["speed"], 0.0, 1.0)} if "speed" in tables else {}),
    }
    places = conditions[["condition", "beyond"]].assign(unconfirmed=~conditions["confirmed"])
    names = set(methods["method"])
    rows = [
        row
        | {"claim": claim, "margin_low": low, "margin_high": high}
        | {"verdict": judge(row["ratio_lower"], row["ratio_upper"], low, high)}
        for claim, (ratios, low, high) in evidence.items()
        for row in ratios.merge(places).to_dict("records")
        if {row["method"], row["reference"]} <= names
    ]
    return pd.DataFrame(rows, columns=Part._fields)


def claims_of_parts(parts: pd.DataFrame, methods: pd.DataFrame) -> list[str]:
    """The key of the claim or question that each comparison bears on; "" if there is none."""
    kinds = dict(zip(methods["method"], methods["kind"], strict=True))

    def key(part: Any) -> str:
        if part.claim == "c":
            return f"c_{part.condition}_{part.method}"
        keys = {"a": f"a_{kinds[part.method]}", "b": f"b_{part.method}", "d": "d_faster"}
        return "" if part.beyond else keys[part.claim]

    return [key(part) for part in parts.itertuples()]


def _claims(parts: pd.DataFrame, tables: Tables) -> Iterator[Claim]:
    methods, conditions = (tables[f"{kind}s"].set_index(kind) for kind in ("method", "condition"))
    parts = parts.assign(
        kind=parts["method"].map(methods["kind"]),
        own=parts["method"].map(methods["label"]),
        other=parts["reference"].map(methods["label"]),
        place=parts["condition"].map(conditions["label"]),
        key=claims_of_parts(parts, tables["methods"]),
    )
    for key, group in parts[parts["key"] != ""].groupby("key", sort=False):
        first = group.iloc[0]
        letter, kind = first["claim"], first["kind"]
        if letter == "a" and kind in _ALIKE:
            yield _as_published(key, f"(a) For p < n, {_ALIKE[kind]}", "PMSE", group)
        elif letter == "a" and kind in _ASKED:
            found = of_all(key, f"For p < n, {_ASKED[kind]}", "PMSE", group)
            yield Question(*found._replace(verdict=ANSWERS[found.verdict], shown_in=_PARTS))
        elif letter == "b":
            statement = "(b) Bootstrap intervals are much narrower than credible ones: "
            yield _as_published(key, statement + first["other"], "Width", group)
        elif letter == "c":
            statement = f"(c) For p > n, much lower PMSE than most other priors: {first['own']}"
            if first["beyond"]:
                statement += f", in {first['place']}"
            yield _as_published(key, statement, "PMSE", group, of_most)
        elif letter == "d":
            statement = "(d) Penalised least squares runs faster than the matching prior"
            yield _as_published(key, statement, "CPU time", group)


def _as_published(
    key: str, statement: str, measure: str, group: pd.DataFrame, rule: Rule = of_all
) -> Claim:
    """A verdict stands only if the conditions that are known to be the source's give it too."""
    claim, confirmed = rule(key, statement, measure, group), group[~group["unconfirmed"]]
    sure = rule(key, statement, measure, confirmed) if len(confirmed) else None
    if sure and sure.verdict == claim.verdict:
        return sure._replace(note=claim.note, shown_in=_PARTS)
    note = f"{claim.note} With the design as recalled: {claim.verdict}."
    note += f" In the confirmed conditions alone: {sure.verdict}." if sure else ""
    measure = f"{claim.measure}, whose design is unconfirmed"
    return claim._replace(verdict=UNTESTABLE, measure=measure, note=note, shown_in=_PARTS)
