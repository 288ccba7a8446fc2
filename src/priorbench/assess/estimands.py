"""The targets of estimation: slopes, whatever a generator names, and weighted sums of those.

The measures are those of Morris, White and Crowther (2019). Each is a value of one fit whose mean
over replicates is the measure, so a study treats `bias(arm)` as it does any other.
"""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from priorbench.assess.estimate import MOST_SLOPES, Contrasts, Estimate
from priorbench.core.estimates import Term
from priorbench.data.simulated.replicate import Replicate, slope_places

# Of each fit, for each estimand. "covered" is 0 or 1, and what a method does not give is NaN.
PARTS = ("truth", "estimate", "se", "covered", "lower", "upper")
COLUMNS = tuple(f"estimand_{part}" for part in PARTS)
EXTRA = "extra"


class Performance(NamedTuple):
    """The function takes numbers, or arrays of them."""

    of: Callable[[Term, Any], Any]  # from an estimate and its truth
    label: str
    definition: str
    better: str = ""


def _share(holds: Any, term: Term) -> Any:
    return np.where(np.isnan(term.lower), np.nan, holds)


PERFORMANCE = {
    "bias": Performance(
        lambda term, truth: term.estimate - truth, "Bias", "The estimate less the truth", "nearer 0"
    ),
    "mse": Performance(
        lambda term, truth: (term.estimate - truth) ** 2,
        "MSE",
        "The squared error of the estimate",
        "lower",
    ),
    "coverage": Performance(
        lambda term, truth: _share((term.lower <= truth) & (truth <= term.upper), term),
        "Coverage",
        "Whether the 95% interval holds the truth",
        "nearer 0.95",
    ),
    "lower_coverage": Performance(
        lambda term, truth: _share(term.lower <= truth, term),
        "Lower-end coverage",
        "Whether the lower end of the 95% interval is at or below the truth",
        "nearer 0.975",
    ),
    "upper_coverage": Performance(
        lambda term, truth: _share(truth <= term.upper, term),
        "Upper-end coverage",
        "Whether the upper end of the 95% interval is at or above the truth",
        "nearer 0.975",
    ),
    "rejection": Performance(
        lambda term, _: _share((term.lower > 0) | (term.upper < 0), term),
        "Rejection",
        "Whether the 95% interval excludes 0: the power, or the type I error if the truth is 0",
    ),
    "width": Performance(
        lambda term, _: term.upper - term.lower, "Width", "The width of the 95% interval"
    ),
}
SHARES = ("coverage", "lower_coverage", "upper_coverage", "rejection")
_CALL = re.compile(r"(\w+)\((.+)\)", re.DOTALL)


class Applied(NamedTuple):
    """A measure such as bias(arm), or extra(penalty)."""

    kind: str
    target: str


def applied(measure: str) -> Applied | None:
    found = _CALL.fullmatch(measure)
    return Applied(*found.groups()) if found else None


def is_share(measure: str) -> bool:
    """Whether each fit's value is 0 or 1. Where all agree, the spread then tells no error."""
    return (found := applied(measure)) is not None and found.kind in SHARES


def names_of(truth: Collection[str], contrasts: Contrasts, named: Collection[str]) -> list[str]:
    """The estimands that are reported, of those with a truth. Past some number, a table of every
    slope is too long to read, and only those that the config has `named` are."""
    has_many = f"x{MOST_SLOPES + 1}" in truth
    slopes = slope_places(len(truth)) if has_many else {}
    own = [name for name in truth if name not in slopes or name in named]
    sums = [name for name in sorted(contrasts) if all(part in truth for part in contrasts[name])]
    return [*own, *sums]


def truth_of(name: str, truth: Mapping[str, float], contrasts: Contrasts) -> float:
    weights = contrasts.get(name, {name: 1.0})
    return sum(weight * truth.get(part, math.nan) for part, weight in weights.items())


def measure(what: Applied, fit: Estimate, data: Replicate, contrasts: Contrasts) -> float:
    if what.kind == EXTRA:
        return float(fit.extras.get(what.target, math.nan))
    truth = truth_of(what.target, data.truth, contrasts)
    if math.isnan(truth):
        return math.nan
    return float(PERFORMANCE[what.kind].of(fit.term(what.target), truth))


def details(
    fit: Estimate, data: Replicate, names: Sequence[str], contrasts: Contrasts
) -> dict[str, Any]:
    """The COLUMNS, in the order of the names."""
    truth = np.array([truth_of(name, data.truth, contrasts) for name in names])
    term = Term(*np.array([fit.term(name) for name in names]).reshape(-1, len(Term._fields)).T)
    covered = PERFORMANCE["coverage"].of(term, truth)
    values = truth, term.estimate, term.se, covered, term.lower, term.upper
    return dict(zip(COLUMNS, values, strict=True))
