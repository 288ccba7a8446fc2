"""What real tables have beside normal predictors: a treatment, factors, an exposure and missing
values. Each has random numbers of its own, so that asking for one changes no other column."""

import math
import string
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from priorbench.core.arrays import Floats

Spec = Mapping[str, Any]
KEYS = ("treatment", "factors", "offset", "missing")
TREATMENT, EXPOSURE = "treatment", "exposure"
_WIDEST_LOG_ODDS = 1e4


class Added(NamedTuple):
    columns: dict[str, Any]
    shift: Floats  # their part of the linear predictor


def makes_table(design: Spec) -> bool:
    return any(key in design for key in KEYS)


def names_of(design: Spec) -> list[str]:
    """Of the columns that are added to y and the predictors."""
    return [
        *([TREATMENT] if "treatment" in design else []),
        *sorted(design.get("factors", {})),
        *([EXPOSURE] if "offset" in design else []),
    ]


def true_effects(design: Spec) -> dict[str, float]:
    """By the names that `fit` gives their coefficients."""
    truth = {TREATMENT: design["treatment"]["effect"]} if "treatment" in design else {}
    for name, (first, *others) in sorted(design.get("factors", {}).items()):
        for level, effect in zip(string.ascii_uppercase[1:], others, strict=False):
            truth[f"{name}[T.{level}]"] = effect - first
    return {name: float(effect) for name, effect in truth.items()}


def add_columns(design: Spec, score: Floats, rng: Callable[[str], np.random.Generator]) -> Added:
    """`score` is the sum of predictors that the treatment may depend on, with variance 1."""
    n, columns = len(score), dict[str, Any]()
    shift = np.zeros(n)
    if "treatment" in design:
        spec, stream = design["treatment"], rng("treatment")
        pull = spec.get("confounding", 0) * score
        if spec.get("kind", "binary") == "binary":
            columns[TREATMENT] = (stream.random(n) < expit(pull)).astype(int)
        else:
            columns[TREATMENT] = pull + stream.standard_normal(n)
        shift += spec["effect"] * columns[TREATMENT]
    for name, effects in sorted(design.get("factors", {}).items()):
        levels = rng(f"factor {name}").integers(len(effects), size=n)
        columns[name] = np.array(list(string.ascii_uppercase))[levels]
        shift += np.array(effects, float)[levels]
    if "offset" in design:
        offset = design["offset"]["sd"] * rng("offset").standard_normal(n)
        columns[EXPOSURE] = np.exp(offset)
        shift += offset
    return Added(columns, shift)


def with_missing_values(
    table: pd.DataFrame, spec: Spec, rng: Callable[[str], np.random.Generator]
) -> pd.DataFrame:
    """The log odds of being missing rise with the columns in `depends_on`, as they were."""
    pull = np.zeros(len(table))
    if causes := spec.get("depends_on"):
        total = np.sum([_standardized(table[name].to_numpy(float)) for name in causes], axis=0)
        pull = spec.get("strength", 1) * _standardized(total)
    level = brentq(
        lambda level: expit(level + pull).mean() - spec["share"],
        -_WIDEST_LOG_ODDS,
        _WIDEST_LOG_ODDS,
    )
    lost = {n: rng(f"missing {n}").random(len(pull)) < expit(level + pull) for n in spec["columns"]}
    return table.assign(**{name: table[name].mask(rows) for name, rows in lost.items()})


def _standardized(values: Floats) -> Floats:
    return (values - values.mean()) / (math.sqrt(values.var()) or 1.0)
