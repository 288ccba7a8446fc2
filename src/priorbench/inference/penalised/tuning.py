"""Choose a penalty on held-out rows, and refit with it."""

from typing import Any, NamedTuple

import numpy as np

from priorbench.core.arrays import Flags, Floats
from priorbench.families.parts.family import Family
from priorbench.inference.penalised.paths import Penalty

FOLDS = 10
_NORMAL = Family.named("normal")
_SATURATED = 0.02  # of the null deviance. Beyond it slopes only grow, and the path stops


class Model(NamedTuple):
    """Outside the normal family, the loss is the deviance over 2n."""

    family: Family = _NORMAL
    scale: Floats | None = None
    kept: Flags | None = None  # the columns that have no penalty

    def of_rows(self, rows: Any) -> "Model":
        return self if self.scale is None else self._replace(scale=self.scale[rows])

    def deviance(self, coefficients: Floats, x: Floats, y: Floats) -> Floats:
        """For each column of coefficients."""
        scale = np.ones((1, 1)) if self.scale is None else self.scale[:, None]
        with np.errstate(all="ignore"):
            eta = coefficients[0] + x @ coefficients[1:]
            each = self.family.unit_deviance(y[:, None], eta, scale, 1.0)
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
    scale = np.ones(len(y)) if model.scale is None else model.scale
    information = np.maximum(family.information(eta, scale, 1.0), 1e-6)
    variance = np.maximum(family.variance(eta, scale, 1.0), 1e-300)
    score = (y - scale * family.rate(eta)) * scale * family.slope(eta) / variance
    return _Weighted(x, eta + score / information, np.sqrt(information), model.kept)


def _null(x: Floats, y: Floats, model: Model) -> Floats:
    rate = y.mean() / (1.0 if model.scale is None else model.scale.mean())
    rate = rate if model.family.is_linear else max(rate, 1e-6)
    rate = min(rate, 1 - 1e-6) if model.family.scale_role == "trials" else rate
    return np.append(model.family.linear_predictor(rate), np.zeros(x.shape[1]))


def fit_path(
    penalty: Penalty, x: Floats, y: Floats, grid: Floats, model: Model | None = None
) -> Floats:
    """The unpenalised intercept and then the slopes, with one column for each penalty."""
    if model is None or model.family.is_linear:
        return _Weighted(x, y, np.ones(len(y)), model.kept if model else None).path(penalty, grid)
    beta, found = _null(x, y, model), []
    least = _SATURATED * model.deviance(beta[:, None], x, y)[0]
    for point in range(len(grid)):
        for _ in range(25 * bool(model.deviance(beta[:, None], x, y)[0] > least)):
            step = _linearised(x, y, beta, model).path(penalty, grid[[point]])[:, 0] - beta
            reach = np.abs(step[0] + x @ step[1:]).max()
            beta = beta + step / max(reach / 3, 1.0)
            if reach < 1e-3:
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
    fold_of, errors = rng.permutation(len(y)) % FOLDS, np.zeros(len(grid))
    for fold in np.unique(fold_of):
        held = fold_of == fold
        path = fit_path(penalty, x[~held], y[~held], grid, model.of_rows(~held))
        errors += model.of_rows(held).deviance(path, x[held], y[held])
    return grid[: errors.argmin() + 1], float(errors.min()) / len(y)
