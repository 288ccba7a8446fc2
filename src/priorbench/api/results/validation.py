"""A fit's out-of-sample performance, as plain values that can be saved with it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.recipe import Recipe
from priorbench.assess.held_out import HeldOut, by_importance
from priorbench.assess.loo import pareto_k_bound
from priorbench.assess.performance import as_trials, measures
from priorbench.assess.scores import mean_and_error, weight_below
from priorbench.core.arrays import Flags
from priorbench.core.clusters import fold_units
from priorbench.core.errors import InputError
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Progress
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.risk_sets import outcomes_by
from priorbench.report.numbers import with_error

FOLDS = 10
MOST_GROUPS, FEWEST_IN_GROUP = 100, 10  # a smaller group's measures would tell of single rows
_MOST_BINS, _FEWEST_IN_BIN = 10, 10


def without_refitting(
    family: Family, data: Observations, fitted: Fitted
) -> tuple[dict[str, Any] | None, str]:
    """By PSIS-LOO, if there is a posterior, and any reason to refit instead."""
    if fitted.posterior is None:
        return None, "the method has no posterior"
    reasons = []
    if data.clusters:
        reasons.append(f"each {fold_units(data.clusters).name} is held out whole")
    if fitted.pooling.tables > 1:
        reasons.append("a held-out row's missing values must be imputed without its response")
    if reasons:
        return None, ", and ".join(reasons)
    held, unreliable = by_importance(FittedModel(family, fitted.posterior), data)
    method, reason = "PSIS-LOO", ""
    if unreliable:
        bound = pareto_k_bound(fitted.posterior.size)
        doubt = f"unreliable for {unreliable} of {len(data.y)} rows (k > {bound:.2g})"
        method, reason = f"PSIS-LOO, although it is {doubt}", f"PSIS-LOO is {doubt}"
    with np.errstate(all="ignore"):
        return summarise(family, held, method), reason


def by_folds(
    design: Design,
    family: Family,
    recipe: Recipe | None,
    folds: int,
    why: str,
    progress: Progress | None,
) -> dict[str, Any]:
    if recipe is None:
        raise InputError(
            f"This needs refits, as {why}, and the saved fit does not say how it was made. "
            "Fit the data again."
        )
    fits = [
        (fold.score(family, tables), all(fitted.converged for fitted in tables))
        for fold, tables in recipe.refit(design, family, folds, progress)
    ]
    method = f"{len(fits)}-fold cross-validation, as {why}"
    if unconverged := sum(not converged for _, converged in fits):
        method += f"; {unconverged} of its fits did not converge"
    return summarise(family, HeldOut.joined([held for held, _ in fits]), method)


def summarise(family: Family, held: HeldOut, method: str) -> dict[str, Any]:
    table = measures(family, held).to_dict("index")
    found = {"method": method, "measures": table, "calibration": calibration(family, held)}
    if family.horizon:
        found["horizon"] = family.horizon
    if held.is_of_groups:
        # By their places and not their labels, which a saved result does not hold.
        sizes = np.bincount(held.cluster, held.weights)
        largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_GROUPS])
        groups = {str(g): held.cluster == g for g in largest if sizes[g] >= FEWEST_IN_GROUP}
        found["groups"] = of_groups(family, held, groups)
    return found


def of_groups(family: Family, held: HeldOut, groups: Mapping[str, Flags]) -> dict[str, Any]:
    """For each: its `rows`, its `measures` and, if they are counted, its `events`."""
    found = {}
    for name, rows in groups.items():
        own = held.of_rows(rows)
        if len(np.unique(own.cluster)) == 1:
            own = own._replace(cluster=np.full(len(own.y), -1))
        with np.errstate(all="ignore"):
            table = measures(family, own, is_external=True)
        events = round(float(own.weights @ own.y)) if family.kind.is_count else None
        found[name] = {
            "rows": round(own.weights.sum()),
            "events": events,
            "measures": table.to_dict("index"),
        }
    return found


def named_groups(found: dict[str, Any], labels: Sequence[str]) -> dict[str, Any]:
    """The held-out groups, by their labels or else by numbers."""
    groups = found.get("groups", {})
    names = [labels[int(place)] for place in groups] if labels else range(1, len(groups) + 1)
    return dict(zip(map(str, names), groups.values(), strict=True))


def side_by_side(groups: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each of `of_groups`, as text."""
    rows = {}
    for name, group in groups.items():
        counts = {key: f"{group[key]:,}" for key in ("rows", "events") if group[key] is not None}
        table = pd.DataFrame.from_dict(group["measures"], "index").astype(float)
        table = table[~table.index.str.endswith("_within_groups")]
        rows[name] = counts | {m: with_error(*values) for m, *values in table.itertuples(name=None)}
    return pd.DataFrame.from_dict(rows, "index")


def as_frame(found: dict[str, Any]) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(found["measures"], "index").astype(float)
    table.attrs = {key: found[key] for key in ("method", "horizon") if key in found}
    return table.rename_axis(columns=found["method"].partition(",")[0])


def on_horizon(found: Mapping[str, Any]) -> str:
    if "horizon" not in found:
        return ""
    return f"Risks are those by time {found['horizon']:.10g}, and are weighted for censoring."


def calibration(family: Family, held: HeldOut) -> list[list[float]]:
    """In groups of rows by their prediction: its mean, the observed mean, and a 95% interval."""
    y, weights = held.y, held.weights
    predicted = rank = held.predicted
    if family.kind.has_classes:
        trials = as_trials(held)
        y, weights, predicted, rank = trials.y, trials.weights, trials.chance, trials.odds
    elif family.horizon:
        # Leaving out a row moves the baseline against it, so its own risk would rank it wrongly.
        alike = np.unique(held.pattern, return_inverse=True)[1]
        predicted, rank = held.rate, (np.bincount(alike, held.eta) / np.bincount(alike))[alike]
    place = np.unique(rank, return_inverse=True)[1]
    count = np.clip(weights.sum() // _FEWEST_IN_BIN, 1, _MOST_BINS)
    group, rows = (weight_below(place, weights) / weights.sum() * count).astype(int), []
    for own in (group == label for label in np.unique(group)):
        (mean, error), n = mean_and_error(y[own], weights[own]), weights[own].sum()
        if family.horizon:  # Kaplan and Meier's risk, and the rows that it is worth
            had_event, inverse = outcomes_by(family.horizon, held.response[own], weights[own])
            mean, n = weights[own] @ (had_event * inverse) / n, n**2 / (weights[own] @ inverse**2)
        centre, half = mean, 1.96 * error
        if family.of_predictions.kind.has_classes:  # Wilson's interval
            centre = (n * mean + 1.92) / (n + 3.84)
            half = 1.96 * np.sqrt(n * mean * (1 - mean) + 0.96) / (n + 3.84)
        expected = float(np.average(predicted[own], weights=weights[own]))
        rows.append([expected, float(mean), float(centre - half), float(centre + half)])
    return rows


def predicted_quantity(family: Family, response_name: str) -> str:
    if family.horizon:
        return f"risk by time {family.horizon:.10g}"
    return "chance" if family.kind.has_classes else response_name
