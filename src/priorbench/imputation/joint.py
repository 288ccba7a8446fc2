"""The joint distribution of the incomplete columns, given the complete ones.

It is a product of regressions: each factor on those before it, and then the numbers, which on their
scales are jointly normal. So all that a row lacks is proposed together, and columns that nearly
determine one another stay in step. The response's likelihood then chooses among the proposals.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import log_softmax, ndtr, ndtri

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.imputation.equations import AmountEquation, LevelEquation, strong_features
from priorbench.imputation.scales import Scale

_PROPOSALS = 12
# The shares of an ellipse that proposals lie on. A sharp likelihood accepts only the near ones.
_ARCS = (1.0, 1.0, 1 / 8, 1 / 64)
_ROUNDS_OF_LEVELS = 2

# From the incomplete rows' proposals by column, and their log weights, to the place of each row's
# choice. Each array is proposal x row, and the first proposal is what the row has now.
Choose = Callable[[Mapping[str, Floats], Floats], Integers]


@dataclass
class Column:
    name: str
    gaps: Flags
    values: Floats  # completed; for a factor, the places of its levels
    levels: int = 0  # if it is a factor
    bounds: Sequence[float] = (-np.inf, np.inf)
    # It is outside the model, so it comes last, and its regression has the response too.
    is_auxiliary: bool = False

    @property
    def observed(self) -> Floats:
        return self.values[~self.gaps]

    def indicators(self, values: Floats) -> Floats:
        return np.asarray(values[..., None] == np.arange(self.levels), float)


@dataclass
class Rows:
    weights: Floats
    response: Floats  # as features
    groupings: Sequence[Integers] = field(default_factory=list)


class JointModel:
    def __init__(self, columns: Sequence[Column], scales: Mapping[str, Scale], rows: Rows) -> None:
        self.factors = [column for column in columns if column.levels]
        amounts = (column for column in columns if not column.levels)
        self.amounts = sorted(amounts, key=lambda column: column.is_auxiliary)
        self._scales, self._rows = [scales[column.name] for column in self.amounts], rows
        self._of_factors = [LevelEquation(own.levels, rows.groupings) for own in self.factors]
        self._of_amounts = [AmountEquation(rows.groupings) for _ in self.amounts]
        self.incomplete = np.flatnonzero(np.any([column.gaps for column in columns], axis=0))
        shape = len(self.amounts), len(rows.weights)
        self._gaps = np.reshape([own.gaps for own in self.amounts], shape).T[self.incomplete] > 0
        self._scores = np.zeros(shape).T
        self._normal: _Normal | None = None

    @property
    def precision(self) -> Floats:
        """Of the numbers' scores."""
        assert self._normal
        return self._normal.precision

    def learn(self, known: Floats, rng: np.random.Generator, reselect: bool) -> None:
        """Draw the regressions, given the completed columns and the `known` features of the others.
        Which features are strong changes only with `reselect`, in the warm-up."""
        self._learn_scores(rng)
        weights = self._rows.weights
        blocks = [known, *(column.indicators(column.values) for column in self.factors)]
        starts = np.cumsum([block.shape[1] for block in blocks])
        in_model = sum(not column.is_auxiliary for column in self.amounts)
        scores, response = self._scores, self._rows.response
        x = np.hstack([*blocks, scores[:, :in_model], response, scores[:, in_model:]])
        centre = np.average(x, axis=0, weights=weights)
        x -= centre
        self._of_level = slice(starts[0], starts[-1])
        for column, equation, end in zip(self.factors, self._of_factors, starts, strict=False):
            if reselect:
                targets = column.indicators(column.observed)
                equation.strong = strong_features(x[~column.gaps, :end], targets)
            equation.draw(x[:, :end], column.values.astype(int), weights, rng)
        places = starts[-1] + np.arange(len(self.amounts))
        places[in_model:] += response.shape[1]
        tall = x[:, : len(x)]
        gram = tall.T * weights @ tall
        slopes, offsets = np.zeros((len(places), x.shape[1])), np.zeros(scores.shape)
        for k, (column, own, end) in enumerate(
            zip(self.amounts, self._of_amounts, places, strict=True)
        ):
            if reselect:
                own.strong = strong_features(x[~column.gaps, :end], scores[~column.gaps, k : k + 1])
            own.draw(
                x[:, :end], gram[:end, :end] if end < len(x) else None, scores[:, k], weights, rng
            )
            slopes[k, :end], offsets[:, k] = own.slopes, own.intercept + own.shifts
        sds = np.array([own.sd for own in self._of_amounts])
        self._normal = _Normal(
            errors=(scores - offsets - x @ slopes.T) / sds,
            by_score=(np.eye(len(places)) - slopes[:, places]) / sds[:, None],
            by_level=-slopes[:, self._of_level] / sds[:, None],
        )
        self._roots = _roots_of(self._normal.precision, self._gaps)

    def _learn_scores(self, rng: np.random.Generator) -> None:
        """A tied value's score is drawn within its range, given all the other scores."""
        normal, scores = self._normal, self._scores
        for k, (column, scale) in enumerate(zip(self.amounts, self._scales, strict=True)):
            low, high = scale.learn(column.values, self._rows.weights)
            mean, sd = np.zeros(len(low)), 1.0
            if normal:
                sd = normal.precision[k, k] ** -0.5
                mean = scores[:, k] - sd**2 * normal.errors @ normal.by_score[:, k]
            chances = rng.uniform(*np.sort([ndtr((low - mean) / sd), ndtr((high - mean) / sd)], 0))
            drawn = (mean + sd * ndtri(chances)).clip(low, np.maximum(low, high))
            if normal:
                normal.errors += np.outer(drawn - scores[:, k], normal.by_score[:, k])
            scores[:, k] = drawn

    def redraw(self, choose: Choose | None, rng: np.random.Generator) -> None:
        """The missing values. With no one to `choose`, the numbers are drawn from this alone."""
        if choose is None:
            return self._take(self._move_along(np.full((1, 1), np.pi / 2), rng)[0])
        for _ in range(_ROUNDS_OF_LEVELS if self.factors else 0):
            self._redraw_levels(choose, rng)
        count, each = len(self.incomplete), np.arange(len(self.incomplete))
        for arc in _ARCS if self._gaps.any() else ():
            # Evenly spaced angles, among which the present one has a random place.
            steps = np.arange(_PROPOSALS)[:, None]
            steps = steps - _PROPOSALS * (steps > rng.integers(_PROPOSALS, size=count))
            changes = self._move_along(2 * np.pi * arc * steps / _PROPOSALS, rng)
            levels = {
                own.name: np.tile(own.values[self.incomplete], (_PROPOSALS, 1))
                for own in self.factors
            }
            chosen = choose(self._values_after(changes) | levels, np.zeros(steps.shape))
            self._take(changes[chosen, each])
        return None

    def _move_along(self, angles: Floats, rng: np.random.Generator) -> Floats:
        """Changes of the missing scores round a random ellipse, which leave their normal
        distribution as it is (Murray, Adams and MacKay 2010)."""
        assert self._normal
        away = self._solve(self._normal.errors[self.incomplete] @ self._normal.by_score)
        fresh = np.zeros(away.shape)
        for rows, places, root in self._roots:
            fresh[rows, places] = np.einsum("rij,rj->ri", root, rng.standard_normal(places.shape))
        return np.asarray(
            (np.cos(angles) - 1)[..., None] * away + np.sin(angles)[..., None] * fresh
        )

    def _redraw_levels(self, choose: Choose, rng: np.random.Generator) -> None:
        """Missing levels are proposed in their order, and the missing numbers' means follow."""
        assert self._normal
        normal, rows, each = self._normal, self.incomplete, np.arange(len(self.incomplete))
        moved = np.zeros((_PROPOSALS, len(rows), 0))  # the changes of the indicators so far
        log_weights, proposed, log_odds = np.zeros(moved.shape[:2]), {}, []
        for column, equation in zip(self.factors, self._of_factors, strict=True):
            log_odds.append(
                equation.log_odds[rows] + moved @ equation.slopes[self._of_level.start :]
            )
            logs, now = log_softmax(log_odds[-1], axis=2), column.values[rows]
            drawn = np.argmax(logs + rng.gumbel(size=logs.shape), axis=2)
            drawn[0], gaps = now, column.gaps[rows]
            proposed[column.name] = np.where(gaps, drawn, now)
            log_weights += np.where(gaps, 0.0, logs[:, each, now.astype(int)])
            change = column.indicators(proposed[column.name]) - column.indicators(now)
            moved = np.concatenate([moved, change], axis=2)
        of_levels = moved @ normal.by_level.T
        changes = -self._solve(of_levels @ normal.by_score)
        errors = normal.errors[rows] + of_levels + changes @ normal.by_score.T
        log_weights -= np.sum(errors**2, axis=2) / 2
        chosen = choose(self._values_after(changes) | proposed, log_weights)
        for column, equation, own in zip(self.factors, self._of_factors, log_odds, strict=True):
            column.values[rows] = proposed[column.name][chosen, each]
            equation.log_odds[rows] = own[chosen, each]
        normal.errors[rows] += of_levels[chosen, each]
        self._take(changes[chosen, each])

    def _solve(self, gradients: Floats) -> Floats:
        """Times each row's covariance of its missing scores, given the rest."""
        solved = np.zeros(gradients.shape)
        for rows, places, root in self._roots:
            half = np.einsum("...ri,rij->...rj", gradients[..., rows, places], root)
            solved[..., rows, places] = np.einsum("rij,...rj->...ri", root, half)
        return solved

    def _values_after(self, changes: Floats) -> dict[str, Floats]:
        found, scores = {}, self._scores[self.incomplete] + changes
        for k, (column, scale) in enumerate(zip(self.amounts, self._scales, strict=True)):
            values = scale.values(scores[..., k]).clip(column.bounds[0], column.bounds[1])
            found[column.name] = np.where(changes[..., k], values, column.values[self.incomplete])
        return found

    def _take(self, changes: Floats) -> None:
        assert self._normal
        for column, values in zip(self.amounts, self._values_after(changes).values(), strict=True):
            column.values[self.incomplete] = values
        self._scores[self.incomplete] += changes
        self._normal.errors[self.incomplete] += changes @ self._normal.by_score.T


class _Normal:
    """The numbers' standardised errors, as row x column, and how they change with the scores and
    with the factors' indicators."""

    def __init__(self, errors: Floats, by_score: Floats, by_level: Floats) -> None:
        self.errors, self.by_score, self.by_level = errors, by_score, by_level
        self.precision = by_score.T @ by_score


def _roots_of(precision: Floats, gaps: Flags) -> list[tuple[Integers, Integers, Floats]]:
    """For the rows with each number of gaps: they, their gaps' places, and a root of each row's
    covariance there."""
    found, counts = [], gaps.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        places = np.nonzero(gaps[rows])[1].reshape(len(rows), count)
        own = precision[places[:, :, None], places[:, None, :]] * (1 + 1e-13 * np.eye(count))
        found.append((rows[:, None], places, np.linalg.inv(np.linalg.cholesky(own)).mT))
    return found
