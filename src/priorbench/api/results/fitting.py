"""From a design and a recipe to a fit's parts."""

from dataclasses import replace

from priorbench.api.imputing import drawn_by
from priorbench.api.recipe import Recipe
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.record import Record
from priorbench.assess.bends import bending_columns
from priorbench.assess.criteria import residual_table
from priorbench.core.errors import InputError, listing
from priorbench.core.observations import Observations
from priorbench.core.posterior import Progress
from priorbench.data.curves import straight_columns
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.imputation import tables
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.threads import workers

_MOST_CHECKED = 300  # columns, for a bend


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
    if recipe.keep:
        names = ", ".join(design.find_terms(recipe.keep))
        found = replace(found, statement=[*found.statement, f"kept, and not shrunk: {names}"])
    with workers(1):
        first = next(completed.observations(observed))
        model = FittedModel.at_estimate(method.family, found.of_table(0))
        doubts = [*model.doubts(first), *_on_bends(design, model, first)]
    record = Record(recipe, doubts, has_shrunk_slopes=method.shrinks)
    return FitParts(design, method.family, found, record, completed)


def _on_bends(design: Design, model: FittedModel, rows: Observations) -> list[str]:
    """Of a wide table, the columns with the largest slopes are checked."""
    places = {term.name: term.columns[0] for term in design.terms if term.columns}
    sizes = abs(model.posterior.slopes.ravel()) * rows.x.std(axis=0)
    largest = sorted(places, key=lambda name: -sizes[places[name]])[:_MOST_CHECKED]
    columns = {name: rows.x[:, places[name]] for name in straight_columns(design, largest)}
    residuals = residual_table(model, rows)["pearson"].to_numpy()
    if not (names := bending_columns(columns, residuals, rows.frequencies)):
        return []
    is_kept = not rows.shrunk[places[names[0]]]
    advice = "" if is_kept else "use --curves, or "
    return [
        f"The residuals bend with {listing(names, 5)}, where the model has a straight line. For a "
        f"curve, {advice}write s({names[0] if names[0].isidentifier() else 'COLUMN'}) in a formula."
    ]
