"""`Fit.effect`: which fit may be asked for an effect, and over which rows."""

import shlex
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.response import observations_of
from priorbench.api.results import effect_words
from priorbench.api.results.effects import (
    MOST_VALUES,
    Population,
    column_named,
    is_factor,
    summarise_effect,
    typed_values,
)
from priorbench.api.results.fit_parts import FitParts
from priorbench.api.results.fitting import fit_design
from priorbench.core.arrays import Flags
from priorbench.core.errors import InputError, SamplingWarning, listing
from priorbench.core.posterior import Progress
from priorbench.data.dataset import as_table
from priorbench.data.design import Design
from priorbench.data.gaps import with_incomplete_rows_written_out
from priorbench.data.new_rows import SUBGROUP
from priorbench.data.numbers import label_of
from priorbench.methods.defaults import default_prior
from priorbench.numerics.scaling import centre_and_spread
from priorbench.numerics.summary import tails
from priorbench.numerics.threads import workers

_SELECTING = ("empirical", "averaging", "penalised", "unpenalised")  # kinds of method


def effect_of(
    fit: FitParts,
    of: str,
    values: Sequence[Any] | None,
    by: str | None,
    data: Any,
    *,
    level: float,
    refit: bool,
    drop_missing: bool,
    progress: Progress | None,
) -> pd.DataFrame:
    tails(level)
    design, column = fit.design, column_named(fit.design, of)
    if by is not None and by.casefold() == column.casefold():
        raise InputError(f"{column} cannot both be set and make the subgroups.")
    if fit.record.is_projection:
        raise InputError(
            "A projection's slopes carry the effects of the terms that it leaves out, and its "
            f"intervals ignore the selection. Run fit with --keep {shlex.quote(column)}, and ask "
            "that for the effect; in Python, ask the projection's `reference`."
        )
    if data is None and not design.has_rows:
        raise InputError(
            "An effect is averaged over rows, and this fit was saved without them. Give a table "
            "with --data, or data= in Python."
        )
    chosen = None if values is None else typed_values(design, column, values)
    frame = design.dataset.frame if data is None else _new_rows(design, data, drop_missing, by)
    groups, notes = _subgroups(frame, by), []
    if shrunk := _shrunk_terms(fit, column, by):
        if refit:
            fit = _with_kept(fit, shrunk, data, progress)
            notes.append(f"The model was fitted again with {listing(shrunk)} kept, and not shrunk.")
        else:
            _warn(f"The fit shrinks {listing(shrunk)}, so this interval often misses the effect.")
    if not fit.fitted.converged:
        _warn("The fit has not converged, so do not rely on this effect.")

    with workers(1):
        population = Population.of_training(fit) if data is None else Population.of_new(fit, frame)
        chosen = chosen or typed_values(design, column, population.usual_values(column))
        means = population.means(column, chosen, list(groups.values()))
        tables = [summarise_effect(fit, chosen, own, level) for own in means]
    said = [
        f"{by} = {name}: {sentence}" if by else sentence
        for name, table in zip(groups, tables, strict=True)
        for sentence in effect_words.sentences(fit, column, chosen, table, level)
    ]
    found = (
        pd.concat(tables, keys=list(groups), names=[by, column])
        if by
        else tables[0].rename_axis(column)
    )
    notes += _on_limits(design, frame, column, chosen, by)
    found.attrs = {"sentences": said, "notes": notes, "converged": fit.fitted.converged}
    return found


def _warn(message: str) -> None:
    warnings.warn(message, SamplingWarning, stacklevel=4)


def _new_rows(design: Design, data: Any, drop_missing: bool, by: str | None) -> pd.DataFrame:
    roles = design.dataset.roles
    extras = [*roles.denominator_columns, *weights_in(design, data)]
    return design.new_rows(data, extras, drop_missing or roles.drop_missing, by)


def weights_in(design: Design, data: Any) -> list[str]:
    """The column of weights, if the fit has one and so do these data."""
    name = design.dataset.roles.weights
    if name is None or isinstance(data, np.ndarray | list):
        return []
    return [name] if name.casefold() in map(str.casefold, as_table(data).columns) else []


def _subgroups(frame: pd.DataFrame, by: str | None) -> dict[str, Flags]:
    """A row with no label is in none."""
    if by is None:
        return {"": np.ones(len(frame), bool)}
    names = (
        [SUBGROUP]
        if SUBGROUP in frame
        else [n for n in frame if str(n).casefold() == by.casefold()]
    )
    if not names:
        raise InputError(f"The fit has no column {by!r}. To take it from the table, give --data.")
    labels = pd.Categorical(frame[names[0]]).remove_unused_categories()
    if not 0 < len(labels.categories) <= MOST_VALUES:
        raise InputError(
            f"{by} has {len(labels.categories):,} values, and there may be 1 to {MOST_VALUES} "
            "subgroups. Add a column of its ranges to the table, and give that with --data."
        )
    return {label_of(name): labels.codes == code for code, name in enumerate(labels.categories)}


def _columns_by_term(design: Design) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for use in design.uses():
        found.setdefault(use.term, set()).add(use.column.casefold())
    return found


def _shrunk_terms(fit: FitParts, column: str, by: str | None) -> list[str]:
    """Those that carry the effect, and that the fit shrinks or selects. An interaction with a
    column that is averaged over may stay shrunk, as both are centred."""
    if recipe := fit.record.recipe:
        method = recipe.method(fit.design, fit.family)
        if not method.shrinks and (method.kind not in _SELECTING or method.name == "least_squares"):
            return []
    uses, own = _columns_by_term(fit.design), column.casefold()
    among = {own, (by or own).casefold()}
    terms = [term for term in uses if own in uses[term] and uses[term] <= among]
    if any(len(uses[term]) > 1 for term in terms):
        terms += [term for term in uses if uses[term] == among - {own}]
    terms = terms or [term for term in uses if own in uses[term]]
    return [term for term in terms if term not in fit.record.kept]


def _with_kept(fit: FitParts, terms: list[str], data: Any, progress: Progress | None) -> FitParts:
    recipe, keep = fit.record.recipe, [*fit.record.kept, *terms]
    design = fit.design if fit.design.has_rows else _fitted_to(fit, data)
    cause = ""
    if recipe is None:
        cause = "this saved fit does not say how it was made"
    elif not recipe.method(fit.design, fit.family).takes_kept:
        cause = f"{recipe.prior} cannot keep a term, as the default prior can"
    elif design is None:
        cause = (
            "it was saved without its rows, and these data are not the ones that it was fitted to"
        )
    if recipe is None or design is None or cause:
        raise InputError(
            f"The fit shrinks {listing(terms)}, so the interval of its effect would not cover. It "
            f"cannot be refitted, since {cause}. Run fit again with --keep "
            f"{shlex.quote(','.join(keep))}, or keep={keep!r} in Python."
        )
    # With nothing kept, the guard was never turned off: earlier releases just had none.
    recipe = replace(recipe, keep=keep, guard=recipe.guard or not recipe.keep)
    observed = observations_of(design, fit.family, recipe.groups, keep)
    if not observed.shrunk.any():
        # Nothing is left to shrink, so the prior is what `fit` would choose for that.
        recipe = replace(
            recipe, prior=default_prior(observed), options={}, groups=None, engine=None
        )
    return fit_design(design, fit.family, observed, recipe, progress)


def _fitted_to(fit: FitParts, data: Any) -> Design | None:
    """The design of these data, if they have the fit's rows, by their number and their spreads."""
    dataset, roles = fit.design.dataset, fit.design.dataset.roles
    extras = [
        *fit.design.response_columns,
        *roles.denominator_columns,
        *filter(None, [roles.weights]),
    ]
    if roles.impute_with:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = fit.design.new_rows(data, extras, roles.drop_missing)
        if roles.weights:
            frame = with_incomplete_rows_written_out(frame[frame[roles.weights] > 0], roles.weights)
        design = Design(replace(dataset, frame=frame))
    except InputError:
        return None
    if len(frame) != fit.record.rows or design.names != fit.design.names:
        return None
    weights = frame[roles.weights].to_numpy(float) if roles.weights else None
    spreads = centre_and_spread(design.x, weights)[2]
    return design if np.allclose(spreads, fit.record.spreads, rtol=1e-6, atol=0) else None


def _on_limits(
    design: Design, frame: pd.DataFrame, column: str, values: list[Any], by: str | None
) -> list[str]:
    notes = []
    if (
        not is_factor(design, column)
        and not frame[column].min() <= min(values) <= max(values) <= frame[column].max()
    ):
        notes.append(
            f"A value lies beyond those of {column} in these rows, where only the model speaks."
        )
    both = {column.casefold(), (by or "").casefold()}
    if by and not any(both <= columns for columns in _columns_by_term(design).values()):
        notes.append(
            f"The model has no interaction of {column} with {by}, so it cannot tell whether the "
            "subgroups respond differently."
        )
    return notes
