"""Responses, exposures and trials that a family can take."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.api.arguments import name_of, names_of
from priorbench.core.arrays import Flags, Floats
from priorbench.core.errors import InputError
from priorbench.core.observations import Observations
from priorbench.core.response import Response
from priorbench.data.columns import flag
from priorbench.data.curves import with_curves
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design
from priorbench.data.numbers import label_of
from priorbench.families.parts.family import Family
from priorbench.methods.defaults import default_family
from priorbench.model.baselines import usual_horizon, with_horizon
from priorbench.numerics.curves import BEND_WEIGHTS


def roles_of(arguments: Mapping[str, Any], full_rank: bool) -> Roles:
    """From the arguments of `fit`, or of another function that takes its data alike."""
    given = {role.name: arguments[role.name] for role in fields(Roles) if role.name in arguments}
    for role in ("response", "exposure", "trials", "weights"):
        given[role] = name_of(given.get(role))
    for role in ("drop", "factors", "impute_with"):
        given[role] = names_of(given.get(role))
    if given.get("event") is not None:
        given["event"] = label_of(given["event"])
    return Roles(**given, full_rank=full_rank, rounds_knots=True)


def check_roles(family: Family, roles: Roles) -> None:
    if roles.exposure and family.kind.denominator != "exposure":
        raise InputError(
            f"An exposure is for counts; it conflicts with the {family.name} family. Use --family "
            "poisson, or for events out of trials --family binomial with --trials."
        )
    if roles.trials and family.kind.denominator != "trials":
        raise InputError(
            f"Trials are for the binomial family, not the {family.name}. Use --family binomial, "
            "or for counts over a time or an area --family poisson with --exposure."
        )
    if roles.event is not None and (roles.trials or not family.kind.takes_labels):
        raise InputError(
            "An event is one of a response's two values, for --family binomial without trials."
        )


def denominator_of(design: Design, frame: pd.DataFrame) -> Floats:
    """Each row's exposure or number of trials, or else 1."""
    roles = design.dataset.roles
    name = roles.exposure or roles.trials
    if name is None:
        return np.ones(len(frame))
    values = pd.to_numeric(frame[name].astype(object), errors="coerce").to_numpy(float)
    valid = (values > 0) & ((values % 1 == 0) | (roles.trials is None))
    if not valid.all():
        row = int(valid.argmin())
        wanted = "a number of trials, 1 or more" if roles.trials else "a positive exposure"
        place = design.place(frame, row)
        raise InputError(f"Column {name!r}, {place}: {frame[name].iloc[row]} is not {wanted}.")
    return values


def response_of(design: Design, frame: pd.DataFrame, values: Floats) -> Response:
    """For rows whose outcomes are known."""
    return Response(
        values, design.times(frame) if design.is_timed else denominator_of(design, frame)
    )


def observations_of(
    design: Design, family: Family, groups: Sequence[object] | None = None, keep: Sequence[str] = ()
) -> Observations:
    frame, y = design.dataset.frame, design.response(two_classes=_has_two_classes(design, family))
    response = response_of(design, frame, y)
    possible, wanted = family.kind.possible(response)
    if not possible.all():
        row = possible.argmin()
        raise InputError(
            f"Column {design.response_name!r}, {design.dataset.row_word} {frame.index[row]}: "
            f"a {family.name} response must be {wanted}, not {y[row]:.10g}."
            + _advice(family, design.dataset.roles, response)
        )
    weights = design.dataset.roles.weights
    kept = np.zeros(len(design.names), bool)
    kept[design.columns_of(design.kept_terms(keep))] = True
    return Observations(
        x=design.x,
        response=response,
        names=design.names,
        groups=design.group_labels(groups),
        weights=frame[weights].to_numpy(float) if weights else None,
        kept=kept,
        clusters=design.clusters_of(frame, design.x),
        coding=design.coding,
        units=_units_of_bends(design, kept),
    )


def _units_of_bends(design: Design, kept: Flags) -> Floats | None:
    """A larger unit gives a shrunk bend less of the prior than a line has."""
    if not design.curves:
        return None
    units = np.full(len(kept), np.nan)
    for term in design.curves:
        units[term.columns[1:]] = 1 / np.array(BEND_WEIGHTS[: len(term.columns) - 1])
    return np.where(kept, np.nan, units)


def _advice(family: Family, roles: Roles, response: Response) -> str:
    """For a count, share or rate that is given as other programs take it."""
    denominator = roles.exposure or roles.trials
    option = flag(f"--{family.kind.denominator} ", [denominator or roles.weights or "COLUMN"])
    advice = family.kind.advice(response, bool(denominator), option)
    if not advice or response.values.min() < 0:
        return ""
    return f" {advice} in place of --weights" if roles.weights and not denominator else f" {advice}"


def _has_two_classes(design: Design, family: Family) -> bool:
    return family.kind.takes_labels and not design.dataset.roles.trials


def event_of(design: Design, family: Family) -> str | None:
    """The level that is modelled, if the response is one of two."""
    two_classes = _has_two_classes(design, family)
    return label_of(design.classes[1]) if two_classes and design.classes else None


def prepare(
    data: Any,
    y: Any,
    family_name: str | None,
    link: str | None,
    roles: Roles,
    groups: Sequence[object] | None,
    keep: Sequence[str],
    curves: bool = False,
    at: float | None = None,
) -> tuple[Design, Family, Observations]:
    """A user's data, checked against the family, which they choose if it has no name."""
    if family_name is not None:  # before the data are read, which may be slow
        check_roles(Family.named(family_name, link), roles)
    design = Design(make_dataset(data, y, roles))
    if curves:
        design = with_curves(design, keep)
    family = Family.named(family_name or default_family(design), link)
    _check_timing(design, family)
    check_roles(family, roles)
    observed = observations_of(design, family, groups, keep)
    if family.kind.is_timed:
        family.check(observed.response)
        family = replace(family, horizon=usual_horizon(observed.response, observed.frequencies))
    design.check(observed.response.rates)
    return design, with_horizon(family, at, observed.response), observed


def _check_timing(design: Design, family: Family) -> None:
    if design.is_timed and not family.kind.is_timed:
        raise InputError(f"Surv(time, event) is for the cox family, not the {family.name}.")
    if family.kind.is_timed and not design.is_timed:
        raise InputError(
            f"The {family.name} family needs a time and an event: --formula 'Surv(time, event) ~ .'"
        )


def needs_full_rank(prior: Any) -> bool:
    from priorbench.methods.registry import make_method

    return make_method(prior).needs_full_rank


def check_suits(prior: Any, family: Family, family_name: str | None) -> None:
    """Where the data chose the family, say so if the prior cannot do it."""
    from priorbench.methods.registry import make_method

    if family_name is not None or not family.kind.has_classes:
        return
    try:
        make_method(prior, family=family)
    except InputError as error:
        raise InputError(
            "The response has two values, so the family is binomial, unless you give --family "
            f"normal. {error}"
        ) from error
