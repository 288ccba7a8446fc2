"""Choose each number's scale. Normal scores suit any shape, but would break an identity such as
total = a + b or bmi = weight / height². Columns in one stay as they are, or are logged."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.imputation.features import skewness
from priorbench.imputation.joint import Column, JointModel, Rows
from priorbench.imputation.scales import Ranks, Scale, Straight

_SWEEPS, _BETWEEN_RESELECTIONS = 20, 6
_DETERMINED = 0.02  # the share of a column's variance that the others leave
_EXACT, _CLEARLY_LESS = 1e-6, 4.0


def choose_scales(
    columns: Sequence[Column], known: Floats, logs: Floats, rows: Rows, rng: np.random.Generator
) -> dict[str, Scale]:
    """`logs` are those of the complete columns. Each number is also given its starting values."""
    amounts = [column for column in columns if not column.levels]
    if not amounts:
        return {}
    positive = {column.name for column in amounts if column.observed.min() > 0}
    left = left_of_logs = _trial(amounts, set(), known, rows, rng)[1]
    if positive:
        left_of_logs = _trial(amounts, positive, np.hstack([known, logs]), rows, rng)[1]
    scales: dict[str, Scale] = {}
    for column in amounts:
        name, observed = column.name, column.observed
        is_logged = False
        if name in positive:
            is_less_skewed = abs(skewness(np.log(observed))) < abs(skewness(observed))
            ratio = left_of_logs[name] / left[name]
            is_logged = ratio < (_CLEARLY_LESS if is_less_skewed else 1 / _CLEARLY_LESS)
        # The indicators of an auxiliary factor are tied by an identity too.
        is_indicator = len(np.unique(observed)) == 2
        if is_indicator or (left_of_logs if is_logged else left)[name] < _DETERMINED:
            scales[name] = Straight(observed, is_logged)
        else:
            scales[name] = Ranks(observed)
    _start(amounts, scales, known, logs, rows, rng)
    return scales


def _start(
    amounts: Sequence[Column],
    scales: Mapping[str, Scale],
    known: Floats,
    logs: Floats,
    rows: Rows,
    rng: np.random.Generator,
) -> None:
    """From regressions that include the response. Values that ignored it could start a slope with
    the wrong sign, and a sharp likelihood, such as that of large counts, would hold it there."""
    logged = {name for name, own in scales.items() if isinstance(own, Straight) and own.is_logged}
    features = np.hstack([known, rows.response, *([logs] if logged else [])])
    completed, _ = _trial(amounts, logged, features, rows, rng)
    for column in amounts:
        values = completed[column.name]
        if isinstance(scales[column.name], Ranks):
            # The nearest observed values, as the trial knew nothing of the column's shape.
            ordered = np.sort(column.observed)
            values = ordered[np.searchsorted(ordered, values).clip(0, len(ordered) - 1)]
        column.values = values


def _trial(
    amounts: Sequence[Column], logged: set[str], known: Floats, rows: Rows, rng: np.random.Generator
) -> tuple[dict[str, Floats], dict[str, float]]:
    """The columns completed from `known`, and the share of each that the others leave."""
    copies = [replace(column, values=column.values.copy()) for column in amounts]
    scales = {own.name: Straight(own.observed, own.name in logged) for own in copies}
    model = JointModel(copies, scales, rows)
    for sweep in range(_SWEEPS):
        model.learn(known, rng, reselect=sweep % _BETWEEN_RESELECTIONS == 0)
        model.redraw(None, rng)
    shares = _EXACT + 1 / np.diag(model.precision)
    left = {own.name: float(share) for own, share in zip(model.amounts, shares, strict=True)}
    return {own.name: own.values for own in copies}, left
