"""`priorbench.compare`."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.api.arguments import check_types, names_of
from priorbench.api.folds import assign_folds, each_fold
from priorbench.api.imputing import default_like
from priorbench.api.response import check_suits, observations_of, prepare, roles_of
from priorbench.api.results.comparison import Comparison
from priorbench.assess.held_out import HeldOut
from priorbench.assess.performance import squared_errors
from priorbench.core.errors import InputError, SamplingWarning, errors_at, unknown
from priorbench.core.observations import Observations
from priorbench.core.posterior import Progress, Sampling, check_whole
from priorbench.core.seeds import named_seed
from priorbench.data.curves import with_curves
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.methods.defaults import DEFAULT_PRIOR
from priorbench.methods.method import Method
from priorbench.methods.registry import can_fit, make_method
from priorbench.priors.parts.prior import all_priors

_MOST_COLUMNS_TO_BEND = 1000  # unasked, as curves treble them


class Entrants(NamedTuple):
    """Methods by name, and the columns that they are fitted to."""

    design: Design
    whole: Observations
    methods: Mapping[str, Method]


def compare(
    data: Any,
    y: Any = None,
    *,
    response: str | None = None,
    formula: str | None = None,
    priors: Sequence[Any] | None = None,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    groups: Sequence[object] | None = None,
    folds: int = 5,
    by: str = "log_score",
    family: str | None = None,
    link: str | None = None,
    exposure: str | None = None,
    trials: str | None = None,
    weights: str | None = None,
    event: object = None,
    at: float | None = None,
    keep: Sequence[str] = (),
    guard: bool = True,
    curves: bool = False,
    drop: Sequence[str] = (),
    factors: Sequence[str] = (),
    drop_missing: bool = False,
    impute: bool = False,
    impute_with: Sequence[str] = (),
    seed: int = 0,
    ess: int = 400,
    max_iterations: int | None = None,
    cores: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Rank methods by cross-validation on these data.

    See docs/deciding.md for how the differences are judged.

    Parameters
    ----------
    data, y, response, formula, groups, family, link, exposure, trials, weights, event, at
        As for `fit`.
    keep, guard, curves, drop, factors, drop_missing, impute, impute_with
        As for `fit`.
    seed, ess, max_iterations, cores, progress
        As for `fit`.
    priors : sequence, optional
        Two or more of the methods that `fit` takes as `prior`. By default the built-in shrinkage
        priors run, the group lasso only if some group has several columns, and the cross-validated
        lasso and ridge where the family has them. So does the default with curves, which is named
        "adaptive --curves", if any column could bend.
    options : dict, optional
        Each prior's options under its name, such as `{"student_t": {"nu": 3}}`.
    folds : int
        The number of folds.
    by : {"log_score", "mse"}
        The measure that ranks the methods: the log score or the mean squared error. For a time
        to event that is the Brier score.

    Returns
    -------
    Comparison
        The ranking, with each method's paired difference from the best.

    References
    ----------
    - Nadeau and Bengio (2003), for the standard error over folds that overlap.

    Examples
    --------
    >>> priorbench.compare(table, response="y", priors=["horseshoe", "cv_lasso"]).table.shape
    (2, 10)
    """
    arguments = dict(locals())
    check_types(arguments)
    sampling = Sampling(ess, max_iterations=max_iterations, cores=cores)
    check_whole("seed", seed, 0, 2**64 - 1)
    if by not in ("log_score", "mse"):
        raise unknown("measure", by, ["log_score", "mse"])
    listed = [priors] if isinstance(priors, str) else list([] if priors is None else priors)
    ranks = [make_method(prior).needs_full_rank for prior in listed]
    roles = roles_of(arguments, full_rank=any(ranks))
    design, model, whole = prepare(data, y, family, link, roles, groups, names_of(keep), curves, at)
    for prior in listed:
        check_suits(prior, model, family)
    clustered = bool(whole.clusters)
    listed = _usual(model, clustered) if priors is None else listed
    methods = _methods(
        listed, options or {}, family=model, sampling=sampling, clustered=clustered, guard=guard
    )
    if groups is not None and not any(method.grouped for method in methods):
        raise InputError("Groups conflict with these priors, which would all ignore them.")
    if priors is None and groups is None and len(set(whole.groups)) == len(whole.groups):
        methods = [method for method in methods if method.options or not method.grouped]
    entries = [Entrants(design, whole, {method.name: method for method in methods})]
    if priors is None and groups is None and len(design.names) <= _MOST_COLUMNS_TO_BEND:
        entries += _default_with_curves(entries[0], model, names_of(keep))
    return cross_validate(entries, model, folds, seed, by, progress)


def _default_with_curves(straight: Entrants, family: Family, keep: list[str]) -> list[Entrants]:
    design = with_curves(straight.design, keep)
    if design is straight.design:
        return []
    named = {f"{DEFAULT_PRIOR} --curves": straight.methods[DEFAULT_PRIOR]}
    return [Entrants(design, observations_of(design, family, None, keep), named)]


def cross_validate(
    entries: Sequence[Entrants],
    family: Family,
    folds: int,
    seed: int,
    by: str,
    progress: Progress | None = None,
) -> Comparison:
    design, whole, _ = entries[0]
    named = {name: method for entry in entries for name, method in entry.methods.items()}
    counts = assign_folds(whole, family, folds, seed)
    folds = len(counts)
    # One entry for each row that each fold holds, in the order of the rows.
    rows, fold_of = np.nonzero(counts.T)
    labels = design.dataset.frame.index[rows]
    parts: dict[str, list[HeldOut]] = {name: [] for name in named}
    unconverged, constants = dict.fromkeys(named, 0), 0
    notes: dict[str, str] = {}  # the first warning of each kind
    # The methods of one design share a fold's tables, which agree with the default prior.
    shared = default_like(next(iter(named.values())), whole)
    dealt = (each_fold(e.design, shared, e.whole, counts, int(seed), progress) for e in entries)
    for number, of_designs in enumerate(zip(*dealt, strict=True)):
        fold_for = {n: fold for e, fold in zip(entries, of_designs, strict=True) for n in e.methods}
        for index, (name, method) in enumerate(named.items()):
            fold = fold_for[name]
            place = f"{name}, in fold {number + 1}"
            if progress and number == 0:
                progress(f"Fitting {place}", index / (folds * len(named)))
            with errors_at(place):
                fits = fold.fit(method, named_seed(int(seed), number, name))
            parts[name].append(fold.score(method.family, fits))
            unconverged[name] += not all(fitted.converged for fitted in fits)
            for fitted in (fitted for fitted in fits if fitted.converged):
                for kind, message in fitted.cautions:
                    notes.setdefault(kind, f"{place}: {message}")
        # Methods differ in cost and the first fold may compile, so only whole later folds
        # tell the time that is left.
        if progress:
            progress("Cross-validating", (number + 1) / folds)
        constants += int(np.sum(np.ptp(of_designs[0].train[0].x, axis=0) == 0))
    for name in (name for name, count in unconverged.items() if count):
        notes[name] = (
            f"{name} did not converge in {unconverged[name]} of {folds} folds, which are kept."
        )
        warnings.warn(notes[name], SamplingWarning, stacklevel=3)
    by_row = np.argsort(np.argsort(fold_of, kind="stable"))
    held = {name: HeldOut.joined(own).of_rows(by_row) for name, own in parts.items()}
    errors = pd.DataFrame({name: squared_errors(family, own) for name, own in held.items()}, labels)
    scores = pd.DataFrame({name: own.log_score for name, own in held.items()}, labels)
    return Comparison(
        design,
        family=family,
        errors=errors,
        log_scores=scores,
        fold_of=fold_of,
        weights=counts[fold_of, rows].astype(float),
        by=by,
        unconverged=unconverged,
        constants=constants,
        notes=list(notes.values()),
        meanings={
            name: _meaning(method, has_curves=entry.design is not design)
            for entry in entries
            for name, method in entry.methods.items()
        },
    )


def _usual(family: Family, clustered: bool) -> list[str]:
    usual = [*all_priors(), "cv_lasso", "cv_ridge"]
    return [name for name in usual if can_fit(name, family, clustered)]


def _methods(priors: Sequence[Any], options: Mapping[str, Any], **settings: Any) -> list[Method]:
    named = {}
    for prior in priors:
        name = make_method(prior, **settings).name
        if name in named:
            raise InputError(f"The prior {name} is listed twice.")
        with errors_at(name):
            check_types({"options": options.get(name)})
        named[name] = make_method(prior, options.get(name), **settings)
    if len(named) < 2:
        raise InputError("A comparison needs at least two priors.")
    if unused := sorted(options.keys() - named.keys()):
        raise InputError(f"There are options for {unused[0]!r}, which is not among the priors.")
    return list(named.values())


def _meaning(method: Method, has_curves: bool) -> str:
    label, statement, _ = method.describe()
    bends = ", with a curve for each numeric column" if has_curves else ""
    return f"{label}{bends}. {statement}"
