"""Chained equations (van Buuren 2018) for the rows of a fit, with their response."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import softmax

from priorbench.core.arrays import Flags, Floats, Integers
from priorbench.core.observations import Observations
from priorbench.families.parts.family import Family
from priorbench.imputation.regression import choose_features, correlations, draw_regression
from priorbench.imputation.variables import Variable, features_of, places_of
from priorbench.numerics.scaling import centre_and_spread

_SWEEPS = 10
_ROUNDS_OF_INTERCEPTS = 10
_FEWEST_REPEATS = 5  # that agree, to show that a column describes groups and not rows


def response_features(family: Family, data: Observations) -> Floats:
    """The response, in the forms in which a predictor's mean is nearly linear."""
    y, scale = data.y, data.scale
    if family.scale_role == "trials":
        forms = [y / scale]
        if np.ptp(scale) or scale[0] > 1:
            forms += [np.log((y + 0.5) / (scale - y + 0.5)), np.log(scale)]
    elif family.scale_role == "exposure":
        forms = [np.log((y + 0.5) / scale), np.sqrt(y / scale), np.log(scale)]
    else:
        forms = [np.log(y) if family.name == "gamma" else y]
    return centre_and_spread(np.column_stack(forms))[0]


class _Groups:
    """The rows of one term such as (1 | g)."""

    def __init__(self, levels: Integers, weights: Floats) -> None:
        self.levels = levels
        self.members = csr_array((weights, (levels, np.arange(len(levels)))))
        self.count, self._sizes = self.members.shape[0], np.bincount(levels, weights)

    def means(self, values: Floats) -> Floats:
        return np.asarray(self.members @ values / self._sizes[:, None])

    def shared_scores(self, scores: Floats) -> Floats | None:
        """Each group's score, if all its rows that have one agree."""
        seen = ~np.isnan(scores)
        shared = np.full(self.count, np.nan)
        shared[self.levels[seen]] = scores[seen]
        repeats = seen.sum() - np.isfinite(shared).sum()
        agree = np.array_equal(shared[self.levels[seen]], scores[seen])
        return shared if agree and repeats >= _FEWEST_REPEATS else None

    def draw_intercepts(
        self, gradients: Floats, information: Floats, rng: np.random.Generator
    ) -> Floats:
        """For each row, from the rows' gradients and information at an intercept of 0. The variance
        is found by moments, with the groups resampled."""
        gradients, information = self.members @ gradients, self.members @ information
        resampled = rng.exponential(size=self.count)
        excess = resampled @ (gradients**2 - information)
        variance = excess.clip(0) / (resampled @ information**2).clip(1e-12)
        left = variance / (1 + variance * information)
        drawn = left * gradients + np.sqrt(left) * rng.standard_normal(left.shape)
        return np.asarray(drawn[self.levels])


class _Equation:
    """How one column is drawn from the others.

    With groups, it has their random intercepts, and their means of the other columns and of the
    response. A column that describes a group is drawn once for the group, from those means.
    """

    def __init__(
        self,
        variable: Variable,
        place: slice,
        scores: Floats,
        features: Floats,
        response: Floats,
        weights: Floats,
        groupings: Sequence[_Groups],
    ) -> None:
        self.variable, self.place, self.gaps = variable, place, np.isnan(scores)
        self._response, self._groupings, self._unit = response, groupings, None
        for groups in sorted(groupings, key=lambda groups: groups.count):
            if (shared := groups.shared_scores(scores)) is not None:
                self._unit, self._groupings = groups, ()
                scores, weights = shared, np.ones(groups.count)
                features, response = groups.means(features), groups.means(response)
                break
        self._scores, self._weights, self._seen = scores, weights, ~np.isnan(scores)
        seen: Flags = self._seen
        # What predicts the response matters too, since the response is held fixed.
        targets = np.hstack([variable.features(scores[seen]), response[seen]])
        standardised = (centre_and_spread(v, weights[seen])[0] for v in (features[seen], targets))
        strengths = correlations(next(standardised), next(standardised), weights[seen])
        strengths[place] = np.nan
        self._chosen = choose_features(strengths, weights[seen].sum(), 1 + len(self._groupings))

    def start(self, rng: np.random.Generator) -> Floats:
        return rng.choice(self._scores[self._seen], self.gaps.sum())

    def draw(self, features: Floats, rng: np.random.Generator) -> Floats:
        """Scores for the gaps."""
        x = np.hstack([features[:, self._chosen], self._response])
        if self._unit:
            x = self._unit.means(x)
        x = np.hstack([x, *(groups.means(x)[groups.levels] for groups in self._groupings)])
        eta, sd = self._draw_levels(x, rng) if self.variable.levels else self._draw_amounts(x, rng)
        scores, unseen = self._scores.copy(), ~self._seen
        scores[unseen] = self.variable.draw(eta[unseen], sd, rng.random(unseen.sum()))
        return (scores[self._unit.levels] if self._unit else scores)[self.gaps]

    def _draw_amounts(self, x: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
        seen, y = self._seen, np.nan_to_num(self._scores)[:, None]
        intercepts = np.zeros((len(self._groupings), len(x), 1))
        for _ in range(_ROUNDS_OF_INTERCEPTS if self._groupings else 1):
            rest = (y - intercepts.sum(axis=0))[seen, 0]
            drawn = draw_regression(self.variable, x[seen], rest, self._weights[seen], rng)
            eta, information = drawn.predict(x), seen[:, None] / drawn.sd**2
            for term, groups in enumerate(self._groupings):
                residuals = y - eta - intercepts.sum(axis=0) + intercepts[term]
                intercepts[term] = groups.draw_intercepts(information * residuals, information, rng)
        return eta + intercepts.sum(axis=0), drawn.sd

    def _draw_levels(self, x: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
        seen, scores = self._seen, self._scores
        drawn = draw_regression(self.variable, x[seen], scores[seen], self._weights[seen], rng)
        eta = drawn.predict(x)
        for groups in self._groupings:
            chances = softmax(eta, axis=1)[:, 1:] * seen[:, None]
            gradients = self.variable.features(scores) - chances
            eta[:, 1:] += groups.draw_intercepts(gradients, chances * (1 - chances), rng)
        return eta, drawn.sd


class ChainedEquations:
    """`data` gives the response, weights and groups of the frame's rows. Its `x` is not used."""

    def __init__(
        self, variables: Sequence[Variable], frame: pd.DataFrame, family: Family, data: Observations
    ) -> None:
        self._features, weights = features_of(variables, frame), data.frequencies
        response = response_features(family, data)
        groupings = [_Groups(clustering.levels, weights) for clustering in data.clusters]
        self._equations = [
            _Equation(
                v, place, v.scores(frame[v.name]), self._features, response, weights, groupings
            )
            for v, place in zip(variables, places_of(variables), strict=True)
            if frame[v.name].hasnans
        ]

    def complete(self, rng: np.random.Generator) -> dict[str, Floats]:
        """The scores for each column's gaps, from a chain of their own."""
        features, drawn = self._features.copy(), {}
        for equation in self._equations:
            start = equation.variable.features(equation.start(rng))
            features[equation.gaps, equation.place] = start
        # A single equation depends on nothing that changes.
        for _ in range(_SWEEPS if len(self._equations) > 1 else 1):
            for equation in self._equations:
                drawn[equation.variable.name] = scores = equation.draw(features, rng)
                features[equation.gaps, equation.place] = equation.variable.features(scores)
        return drawn
