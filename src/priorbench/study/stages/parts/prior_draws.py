"""Draws from the prior of a stage's method, whether it is built in or the user's own."""

from collections.abc import Mapping
from typing import Any

from priorbench import priors
from priorbench.core.errors import InputError
from priorbench.priors.parts.prior import reference_to
from priorbench.study.stages.parts.methods import own_key


def check_has_prior(entry: Mapping[str, Any]) -> None:
    if "code" not in entry and entry["prior"] not in priors.NAMES:
        advice = " If it samples the posterior of one, name that as its prior." * bool(
            own_key(entry)
        )
        raise InputError(f"{entry['name']} has no shrinkage prior to draw from.{advice}")


def code_of_draws(entry: Mapping[str, Any]) -> list[str]:
    return [] if "code" in entry else [reference_to(entry["prior"], p) for p in ("PRIOR", "draw")]
