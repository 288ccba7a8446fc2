"""Where a challenge's newcomers win, tie and lose."""

from typing import Any

import pandas as pd

from priorbench.report.tables import Tables, labels
from priorbench.study.simulation.summaries.head_to_head import COUNTED
from priorbench.study.stage import Table

_COUNTS, _DECIDED = list(COUNTED.values()), ["wins", "ties", "losses"]


def leading_measure(tables: Tables) -> str:
    """The one that the losses are of, or else the study's first that decides anything."""
    totals = tables["challenge_totals"]
    decided = set(totals.loc[totals[_DECIDED].sum(axis=1) > 0, "measure"])
    names = [*tables["losses"]["measure"][:1], *tables["measures"]["measure"]]
    return next((name for name in names if name in decided), "")


def _counted(tables: Tables, totals: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """With labels for the names, and without a kind of verdict that there is none of."""
    words = {kind: labels(tables, kind) for kind in ("method", "measure")}
    words["reference"] = words["method"]
    words["grid"] = dict(zip(tables["design"]["grid"], tables["design"]["label"], strict=True))
    counts = totals.groupby(by, sort=False)[_COUNTS].sum().reset_index()
    for key in reversed(by):
        places = {name: place for place, name in enumerate(words[key])}
        counts = counts.iloc[counts[key].map(places).argsort(kind="stable")]
    counts = counts.assign(**{key: counts[key].map(words[key]) for key in by})
    return counts[[*by, *(name for name in _COUNTS if name in _DECIDED or counts[name].any())]]


def _headed(counts: pd.DataFrame) -> pd.DataFrame:
    headings = {"method": "Newcomer", "reference": "Against", "grid": "Condition"}
    return counts.rename(
        columns=lambda name: headings.get(name, name.replace("_", " ").capitalize())
    )


def by_rival(tables: Tables) -> pd.DataFrame:
    totals = tables["challenge_totals"]
    leading = totals[totals["measure"] == leading_measure(tables)]
    return _headed(_counted(tables, leading, ["method", "measure", "reference"]))


def _by_condition(tables: Tables) -> pd.DataFrame:
    return _headed(_counted(tables, tables["challenge_totals"], ["method", "measure", "grid"]))


def opening(tables: Tables) -> dict[str, Any]:
    totals, measure = tables["challenge_totals"], leading_measure(tables)
    leading, newcomers = totals[totals["measure"] == measure], []
    for _, own in leading.groupby("method", sort=False):
        places = _counted(tables, own, ["grid"])
        places = places[places[_DECIDED].sum(axis=1) > 0]
        lead = (places["wins"] - places["losses"]) / places[_DECIDED].sum(axis=1)
        ends = [places.loc[lead.idxmax()], places.loc[lead.idxmin()]] if lead.nunique() > 1 else []
        newcomers.append({"total": _counted(tables, own, ["method"]).iloc[0], "ends": ends})
    has_value = tables["challenge"].groupby("measure", sort=False)["verdict"].agg(set)
    names = labels(tables, "measure")
    return {
        "measure": names.get(measure, ""),
        "newcomers": newcomers,
        "lacking": [names[str(name)] for name, seen in has_value.items() if seen == {"missing"}],
    }


_RULE = (
    "A win or a loss is a paired difference of more than two Monte Carlo errors, or of ten times a "
    "typical fit's value, against one inherited method in one condition. A pair is not ranked if "
    "it has an oracle, a failure or under five replicates, and is missing if the parent study has "
    "no value."
)
TABLES = {
    "challenge": Table(
        f"The conditions in which each newcomer wins, ties and loses. {_RULE} The CSV file has "
        "every difference.",
        by_rival,
    ),
    "challenge_totals": Table(
        f"Wins, ties and losses against all the inherited methods, by measure. {_RULE}",
        _by_condition,
    ),
}
