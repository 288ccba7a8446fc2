"""From a design and a recipe to a fit's parts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priorbench.api.imputing import drawn_by
from priorbench.api.recipe import Recipe
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.record import Record
from priorbench.assess.bends import bending_columns
from priorbench.assess.criteria import residual_table
from priorbench.assess.hazards import drifting_columns
from priorbench.assess.varying_slopes import varying_columns
from priorbench.core.arrays import Floats
from priorbench.core.clusters import MOST_SLOPES
from priorbench.core.errors import InputError, listing
from priorbench.core.estimates import central_interval
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations
from priorbench.core.posterior import Progress, pooled
from priorbench.data.curves import straight_columns
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation import tables
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.threads import workers

_MOST_CHECKED = 300  # columns, for a bend or a drift
_MOST_NAMED = 3


def fit_design(
    design: Design,
    family: Family,
    observed: Observations,
    recipe: Recipe,
    progress: Progress | None = None,
) -> FitParts:
    method = recipe.method(design, family)
    if recipe.groups is not None and not method.grouped:
        raise InputError(f"Groups conflict with the {method.name} prior, which would ignore them.")
    draw = drawn_by(method, observed)
    completed = tables.impute(design, method.family, observed, draw, recipe.seed, progress=progress)
    found = recipe.fit(completed, family, observed, progress)
    if names := ", ".join(design.kept_terms(recipe.keep)):
        found = replace(found, statement=[*found.statement, f"kept, and not shrunk: {names}"])
    with workers(1):
        first = next(completed.observations(observed))
        model = FittedModel.at_estimate(method.family, found.of_table(0))
        sizes = abs(model.posterior.slopes.ravel()) * first.x.std(axis=0)
        residuals = residual_table(model, first)
        doubts = [
            *model.doubts(first),
            *_on_bends(design, model.family, first, residuals, sizes),
            *_on_hazards(design, model, first, sizes),
            *_on_varying_slopes(design, found, first, residuals),
        ]
    record = Record(recipe, doubts, has_shrunk_slopes=method.shrinks)
    return FitParts(design, method.family, found, record, completed)


def _on_bends(
    design: Design, family: Family, rows: Observations, residuals: pd.DataFrame, sizes: Floats
) -> list[str]:
    """Of a wide table, the columns with the largest slopes are checked."""
    places = {term.name: term.columns[0] for term in design.terms if term.columns}
    largest = sorted(places, key=lambda name: -sizes[places[name]])[:_MOST_CHECKED]
    columns = {name: rows.x[:, places[name]] for name in straight_columns(design, largest)}
    # An early event was hardly expected, and its Pearson residual would drown the rest.
    kind = "response" if family.kind.is_timed else "pearson"
    if not (names := bending_columns(columns, residuals[kind].to_numpy(), rows.frequencies)):
        return []
    is_kept = not rows.shrunk[places[names[0]]]
    advice = "" if is_kept else "use --curves, or "
    return [
        f"The residuals bend with {listing(names, 5)}, where the model has a straight line. For a "
        f"curve, {advice}write s({names[0] if names[0].isidentifier() else 'COLUMN'}) in a formula."
    ]


def _on_hazards(design: Design, model: FittedModel, rows: Observations, sizes: Floats) -> list[str]:
    """Of a wide table, the kept columns and those with the largest slopes are checked."""
    if not model.family.kind.is_timed or not design.names:
        return []
    columns = np.lexsort([-sizes, rows.shrunk])[:_MOST_CHECKED].tolist()
    drifts = drifting_columns(rows, model.linear_predictor(rows)[:, 0], columns)
    said = [
        f"the hazard ratio of {design.names[j]} {'rises' if sign > 0 else 'falls'}"
        for j, sign in drifts.items()
    ]
    if not said:
        return []
    return [
        f"The hazards are not proportional: over time, {', and '.join(said[:_MOST_NAMED])}. Such a "
        "ratio is an average over the follow-up, and the risks by early and late times are "
        "off. To learn of the early part alone, censor the times at its end."
    ]


def _on_varying_slopes(
    design: Design, fitted: Fitted, rows: Observations, residuals: pd.DataFrame
) -> list[str]:
    """Of the kept and selected columns, for each term that has only intercepts."""
    if fitted.posterior is None or not rows.clusters:
        return []
    lower, upper = central_interval(pooled(fitted.posterior.slopes))
    matters = ~rows.shrunk | (lower > 0) | (upper < 0)
    terms = [t for t in design.terms if len(t.columns) == 1 and matters[t.columns[0]]]
    columns, doubts = {term.name: rows.x[:, term.columns[0]] for term in terms}, []
    for place, clustering in enumerate(rows.clusters):
        if clustering.slopes.names:
            continue
        if names := varying_columns(residuals, rows.frequencies, clustering.levels, columns)[
            :MOST_SLOPES
        ]:
            doubts.append(
                f"Each {clustering.name} seems to have its own slope on {' and '.join(names)}, so "
                "the interval of the mean slope is too narrow. Use "
                + design.option_with_slopes(place, names)
            )
    return doubts
