"""Choose a penalty on held-out rows, and refit with it."""

from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.core.response import Response
from priorbench.families.parts.family import Family
from priorbench.inference.penalised.paths import Penalty, Shrinking

FOLDS = 10
_NORMAL = Family.named("normal")
_SATURATED = 0.02
_COIN_DEVIANCE = 2 * np.log(2)  # of one toss: the most that a 0/1 response has for each row
_STILL_FALLING = 1.02  # held-out deviance at the grid's last point but one, over that at its last
_MOST_EXTENSIONS = 3
# Scoring stops at a step this small in any linear predictor. What is left is about its square.
_LAST_STEP, _LAST_STEP_IN_FOLDS = 1e-3, 3e-2


class Model(NamedTuple):
    """Outside the normal family, the loss is the deviance over 2n."""

    family: Family = _NORMAL
    denominator: Floats | None = None
    kept: Flags | None = None  # the columns that have no penalty

    def of_rows(self, rows: Any) -> "Model":
        return (
            self if self.denominator is None else self._replace(denominator=self.denominator[rows])
        )

    def deviance(self, coefficients: Floats, x: Floats, y: Floats) -> Floats:
        """For each column of coefficients."""
        denominator = np.ones((1, 1)) if self.denominator is None else self.denominator[:, None]
        with np.errstate(all="ignore"):
            eta = coefficients[0] + x @ coefficients[1:]
            each = self.family.unit_deviance(Response(y[:, None], denominator), eta, 1.0)
        return np.nan_to_num(each.sum(axis=0), nan=np.inf)


class _Weighted:
    """Weighted least squares, with the intercept and the kept columns projected out."""

    def __init__(self, x: Floats, y: Floats, roots: Floats, kept: Flags | None) -> None:
        self._kept = np.append(True, np.zeros(x.shape[1], bool) if kept is None else kept)
        table = np.column_stack([np.ones(len(y)), x, y]) * roots[:, None]
        free, rest = table[:, np.append(self._kept, False)], table[:, np.append(~self._kept, True)]
        alone = free.shape[1] == 1
        self._shares = free.T @ rest / (roots @ roots) if alone else np.linalg.lstsq(free, rest)[0]
        rest = rest - free @ self._shares
        self.x, self.y = rest[:, :-1], rest[:, -1].copy()

    def path(self, penalty: Penalty, grid: Floats) -> Floats:
        found = np.empty((len(self._kept), len(grid)))
        found[~self._kept] = slopes = penalty.path(self.x, self.y, grid)
        found[self._kept] = self._shares[:, -1:] - self._shares[:, :-1] @ slopes
        return found


def _linearised(x: Floats, y: Floats, beta: Floats, model: Model) -> _Weighted:
    family, eta = model.family, beta[0] + x @ beta[1:]
    denominator = np.ones(len(y)) if model.denominator is None else model.denominator
    information = np.maximum(family.information(eta, denominator, 1.0), 1e-6)
    variance = np.maximum(family.variance(eta, denominator, 1.0), 1e-300)
    score = (y - denominator * family.rate(eta)) * denominator * family.slope(eta) / variance
    return _Weighted(x, eta + score / information, np.sqrt(information), model.kept)


def _null(x: Floats, y: Floats, model: Model) -> Floats:
    mean, denominator = y.mean(), 1.0 if model.denominator is None else model.denominator.mean()
    # A fold may have no events. The bounds are on the count, which has no unit, not on the rate.
    if not model.family.is_linear:
        mean = max(mean, 1e-6)
    rate = min(mean / denominator, model.family.kind.largest_rate - max(1e-6 / denominator, 1e-15))
    return np.append(model.family.linear_predictor(rate), np.zeros(x.shape[1]))


def fit_path(
    penalty: Penalty,
    x: Floats,
    y: Floats,
    grid: Floats,
    model: Model | None = None,
    last_step: float = _LAST_STEP,
) -> Floats:
    """The unpenalised intercept and then the slopes, with one column for each penalty."""
    if model is None or model.family.is_linear:
        return _Weighted(x, y, np.ones(len(y)), model.kept if model else None).path(penalty, grid)
    beta = _null(x, y, model)
    found: list[Floats] = []
    # Far below the deviance that noise alone leaves, slopes only grow, and the path stops. Large
    # counts have a huge null deviance, nearly all of it signal, so that is no measure of the noise.
    least = _SATURATED * min(model.deviance(beta[:, None], x, y)[0], _COIN_DEVIANCE * len(y))
    for point in range(len(grid)):
        saturated = model.deviance(beta[:, None], x, y)[0] <= least
        if point >= 2 and not saturated:
            beta = 2 * found[-1] - found[-2]  # the path is nearly straight, so one step often does
        for _ in range(0 if saturated else 25):
            step = _linearised(x, y, beta, model).path(penalty, grid[[point]])[:, 0] - beta
            reach = np.abs(step[0] + x @ step[1:]).max()
            beta = beta + step / max(reach / 3, 1.0)
            if reach < last_step:
                break
        found.append(beta)
    return np.column_stack(found)


def cross_validate(
    penalty: Penalty, x: Floats, y: Floats, rng: np.random.Generator, model: Model | None = None
) -> tuple[Floats, float]:
    """The grid down to the best penalty, and that one's mean held-out deviance."""
    model = model or Model()
    start = _linearised(x, y, _null(x, y, model), model)
    grid = penalty.grid(start.x, start.y)
    fold_of = rng.permutation(len(y)) % FOLDS

    def held_out_deviance(grid: Floats) -> Floats:
        total = np.zeros(len(grid))
        for fold in np.unique(fold_of):
            held = fold_of == fold
            rest = model.of_rows(~held)
            path = fit_path(penalty, x[~held], y[~held], grid, rest, _LAST_STEP_IN_FOLDS)
            total += model.of_rows(held).deviance(path, x[held], y[held])
        return total

    errors = held_out_deviance(grid)
    # With very little noise, even the grid's least penalty shrinks too much.
    for _ in range(_MOST_EXTENSIONS if isinstance(penalty, Shrinking) else 0):
        if errors[-1] > errors.min() or errors[-2] <= _STILL_FALLING * errors[-1]:
            break
        grid = Shrinking.extended(grid)
        errors = held_out_deviance(grid)
    return grid[: errors.argmin() + 1], float(errors.min()) / len(y)
