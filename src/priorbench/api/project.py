"""`priorbench.project`."""

import inspect
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from priorbench.api.arguments import check_types
from priorbench.api.fit import fit
from priorbench.api.folds import Fold
from priorbench.api.results.fit import Fit
from priorbench.api.results.projection import Projection
from priorbench.assess.held_out import HeldOut, on_new_rows
from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError, SamplingWarning, unknown
from priorbench.core.fitted import Fitted
from priorbench.core.observations import Observations, Rows
from priorbench.core.posterior import Progress, check_whole
from priorbench.core.response import Response
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.inference.projection import draws
from priorbench.inference.projection.search import search_forward
from priorbench.inference.search.heredity import Heredity
from priorbench.inference.search.names import HEREDITIES
from priorbench.model.baselines import add_baseline
from priorbench.model.fitted_model import FittedModel
from priorbench.numerics.threads import workers

_USUAL_TERMS, _DRAWS_IN_FOLDS, _DRAWS_IN_SEARCH = 20, 100, 400
_TABLES_IN_SEARCH = 20


class _Table(NamedTuple):
    """One completed table of training rows."""

    fitted: Fitted
    rows: Observations
    candidates: Floats  # the columns of all the terms


def project(
    data: Any,
    y: Any = None,
    *,
    folds: int = 10,
    max_size: int | None = None,
    heredity: str = "strong",
    progress: Progress | None = None,
    **settings: Any,
) -> Projection:
    """Find the few terms that predict as well as a shrinkage fit.

    This is projection predictive selection, for every family but the student. See docs/deciding.md.

    Parameters
    ----------
    data : Fit, DataFrame, array, path or table
        The full fit, or data as for `fit`.
    y, progress
        As for `fit`.
    folds : int
        The number of folds in which the fit and the search are repeated, to score each size.
    max_size : int, optional
        The most terms in a model, counting the kept ones. By default the search adds up to 20 terms
        to those, and stops at half the number of rows.
    heredity : {"strong", "none"}
        Under "strong", an interaction or a power brings its lower-order terms. Under "none" it
        enters alone.
    **settings
        Other arguments of `fit`, unless `data` is a `Fit`.

    Returns
    -------
    Projection
        The order of the terms, each size's score, and the suggested model.

    References
    ----------
    - Piironen, Paasiniemi and Vehtari (2020).

    Examples
    --------
    >>> priorbench.project(table, response="y").order[0]
    'a'
    """
    check_types(locals() | settings)
    if heredity not in HEREDITIES:
        raise unknown("heredity", heredity, HEREDITIES)
    check_whole("folds", folds, 2, 10**6)
    reference = _reference(data, y, settings, progress)
    call = _call(reference, reference is data, folds=folds, max_size=max_size, heredity=heredity)
    design, family = reference.parts.design, reference.parts.family
    recipe = reference.parts.record.recipe
    reference.parts.require_posterior()
    if recipe is None:
        raise InputError("This fit does not say how it was made. Give `project` the data instead.")
    names = [term.name for term in design.terms]
    rules = (
        Heredity.strong(design.products()) if heredity == "strong" else Heredity.none(len(names))
    )
    named = np.isin(names, design.kept_terms(recipe.keep))
    kept = np.flatnonzero(named | rules.missing(named)).tolist()
    size = (
        min(len(kept) + _USUAL_TERMS, reference.parts.observations.count // 2)
        if max_size is None
        else max_size
    )
    check_whole("max_size", size, len(kept), 10**6)
    size, whole = min(size, len(names)), reference.parts.observations
    terms, recoded = _columns_of_terms(design)

    def search(tables: Sequence[_Table]) -> list[int]:
        """One order for all the completed tables."""
        rates = [
            _thinned(family, fitted, _DRAWS_IN_SEARCH).expected_rate(Rows.to_predict(rows.x))
            for fitted, rows, _ in tables
        ]
        data = _stacked(family, tables, rates)
        return search_forward(
            family.given_denominators, data, np.concatenate(rates), terms, rules.parents, kept, size
        )

    folds, orders, parts, unconverged = min(folds, whole.count), [], [], 0
    with workers(1):
        order = search(_tables_of(reference, recoded))
        for fold, fits in recipe.refit(design, family, folds, progress):
            of_train, of_test = _candidates(fold, recoded)
            tables = list(map(_Table, fits, fold.train, of_train))
            orders.append(search(tables))
            models = [
                [j for t in orders[-1][:k] for j in terms[t]] for k in range(len(kept), size + 1)
            ]
            scores = [
                _held_out(family, table, test, columns, models)
                for table, test, columns in zip(tables, fold.test, of_test, strict=True)
            ]
            parts.append([HeldOut.mixed(own, fold.origin) for own in zip(*scores, strict=True)])
            unconverged += not all(fitted.converged for fitted in fits)
    full, *held = map(HeldOut.joined, zip(*parts, strict=True))
    labelled = [[names[term] for term in own] for own in (order, *orders)]
    found = Projection(
        reference,
        order=labelled[0],
        orders=labelled[1:],
        held=dict(enumerate(held, len(kept))),
        full=full,
        unconverged_folds=unconverged,
        command=call,
    )
    for message in found.warnings[len(reference.warnings) :]:
        warnings.warn(message, SamplingWarning, stacklevel=2)
    return found


def _reference(data: Any, y: Any, settings: dict[str, Any], progress: Progress | None) -> Fit:
    given = isinstance(data, Fit)
    if given and (y is not None or settings):
        raise InputError("A fit has its settings already. Give the data to change them.")
    family = data.parts.family.name if given else settings.get("family")
    if family is not None and Family.named(family).discounts_outliers:
        raise InputError(f"Projection is not available for the {family} family.")
    return data if given else fit(data, y, **settings, progress=progress)


def _call(reference: Fit, was_given: bool, **search: Any) -> str:
    """The call that repeats a projection, for its page."""
    of_fit = reference.parts.record.command
    if not of_fit.startswith("priorbench.fit("):  # a reopened fit may have come from a shell
        return ""
    words = [of_fit if was_given else of_fit.removeprefix("priorbench.fit(").removesuffix(")")]
    defaults = inspect.signature(project).parameters
    words += [f"{key}={value!r}" for key, value in search.items() if value != defaults[key].default]
    return f"priorbench.project({', '.join(words)})"


def _columns_of_terms(design: Design) -> tuple[list[list[int]], list[Design]]:
    """Each term's columns, among those of the design followed by those of the recoded terms.

    A formula codes an interaction by the other terms that it has: beside `x`, `g:x` has a column
    for each level but the first, and alone it has one for every level. Any model spans what its
    terms span alone, so with those columns the model that is scored is the one that is returned.
    """
    terms, recoded, width = [], [], len(design.names)
    for term in design.terms:
        alone = design.only([term.name]) if len(term.factors) > 1 else None
        if alone is None or len(alone.names) == len(term.columns):
            terms.append(term.columns)
        else:
            terms.append(list(range(width, width + len(alone.names))))
            recoded.append(alone)
            width += len(alone.names)
    return terms, recoded


def _tables_of(reference: Fit, recoded: Sequence[Design]) -> list[_Table]:
    parts, tables = reference.parts, []
    completed = parts.completed
    for table in range(min(completed.count, _TABLES_IN_SEARCH)):
        rows = parts.observations.with_x(completed.x(table))
        columns = np.hstack([rows.x, *(completed.of_design(alone).x(table) for alone in recoded)])
        tables.append(_Table(parts.fitted.of_table(table), rows, columns))
    return tables


def _candidates(fold: Fold, recoded: Sequence[Design]) -> tuple[list[Floats], list[Floats]]:
    """Each table's training columns, and its test columns."""
    own = [(train.x, test.x) for train, test in zip(fold.train, fold.test, strict=True)]
    tables = list(zip(own, *map(fold.columns, recoded), strict=True))
    return (
        [np.hstack([train for train, _ in blocks]) for blocks in tables],
        [np.hstack([test for _, test in blocks]) for blocks in tables],
    )


def _stacked(family: Family, tables: Sequence[_Table], rates: Sequence[Floats]) -> Observations:
    """The tables one below another. The search has no use for groups."""
    rows, x = tables[0].rows, np.vstack([table.candidates for table in tables])
    with np.errstate(all="ignore"):
        etas = [family.linear_predictor(own) for own in rates]
    response = Response.joined([family.given(rows.response, eta, rows.frequencies) for eta in etas])
    weights = None if rows.weights is None else np.tile(rows.weights, len(tables))
    return replace(rows, x=x, response=response, weights=weights, clusters=())


def _thinned(family: Family, fitted: Fitted, size: int) -> FittedModel:
    assert fitted.posterior
    return FittedModel(family, fitted.posterior.thinned_to(size))


def _held_out(
    family: Family,
    table: _Table,
    test: Observations,
    test_candidates: Floats,
    models: Iterable[Sequence[int]],
) -> list[HeldOut]:
    """Of the full fit and then of each model, which is some of the columns.
    All come from the same draws, so that their noise cancels."""
    train = table.rows
    full = add_baseline(_thinned(family, table.fitted, _DRAWS_IN_FOLDS), train)
    found = [on_new_rows(family, Fitted.posterior_mean(full.posterior, []), train, test)]
    for model in models:
        of_train, of_test = table.candidates[:, model], test_candidates[:, model]
        small = Fitted.posterior_mean(draws.project(full, train, of_train).posterior, [])
        found.append(
            on_new_rows(family, small, replace(train, x=of_train), replace(test, x=of_test))
        )
    return found
