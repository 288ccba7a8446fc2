"""Responses, exposures and trials that a family can take."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.core.errors import InputError
from priorbench.core.observations import Observations
from priorbench.data.dataset import Roles, make_dataset
from priorbench.data.design import Design
from priorbench.data.numbers import label_of
from priorbench.families.parts.family import Family


def check_roles(family: Family, roles: Roles) -> None:
    if roles.exposure and family.scale_role != "exposure":
        raise InputError(f"An exposure is for counts; it conflicts with the {family.name} family.")
    if roles.trials and family.scale_role != "trials":
        raise InputError(f"Trials are for the binomial family, not the {family.name}.")
    if roles.event is not None and (family.scale_role != "trials" or roles.trials):
        raise InputError(
            "An event is one of a response's two values, for --family binomial without trials."
        )


def scale_of(design: Design, frame: pd.DataFrame) -> Floats:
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


def observations_of(
    design: Design, family: Family, groups: Sequence[object] | None = None, keep: Sequence[str] = ()
) -> Observations:
    frame, one_trial = design.dataset.frame, not design.dataset.roles.trials
    y = design.response(two_classes=family.scale_role == "trials" and one_trial)
    scale = scale_of(design, frame)
    possible, wanted = family.possible(y, scale)
    if not possible.all():
        row = possible.argmin()
        raise InputError(
            f"Column {design.response_name!r}, {design.dataset.row_word} {frame.index[row]}: "
            f"a {family.name} response must be {wanted}, not {y[row]:.10g}."
        )
    weights = design.dataset.roles.weights
    kept = np.zeros(len(design.names), bool)
    kept[design.columns_of(keep)] = True
    given = (design.x, y, design.names, design.group_labels(groups), scale)
    return Observations(*given, frame[weights].to_numpy(float) if weights else None, kept)


def event_of(design: Design, family: Family) -> str | None:
    """The level that is modelled, if the response is one of two."""
    two_classes = family.scale_role == "trials" and not design.dataset.roles.trials
    return label_of(design.classes[1]) if two_classes and design.classes else None


def prepare(
    data: Any,
    y: Any,
    family: Family,
    roles: Roles,
    groups: Sequence[object] | None,
    keep: Sequence[str],
) -> tuple[Design, Observations]:
    """A user's data, checked against the family."""
    check_roles(family, roles)
    design = Design(make_dataset(data, y, roles))
    observed = observations_of(design, family, groups, keep)
    design.check(observed.y / observed.scale)
    return design, observed
