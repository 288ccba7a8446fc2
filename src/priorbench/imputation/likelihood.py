"""The fitted model's likelihood of proposed values, at one draw of its parameters."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats, Integers
from priorbench.core.observations import Observations
from priorbench.core.posterior import Posterior
from priorbench.data.design import Design
from priorbench.families.parts.family import Family
from priorbench.model.fitted_model import FittedModel

_CELLS_AT_ONCE = 5_000_000


class ResponseLikelihood:
    """`data` is the completed table that `posterior` was fitted to. Its last draw is used."""

    def __init__(
        self, design: Design, family: Family, data: Observations, posterior: Posterior
    ) -> None:
        self._design, self._family, self._data = design, family, data
        draw = posterior.map(lambda draws: draws[..., :1, -1:])
        self._slopes, self._dispersion = draw.slopes.ravel(), draw.dispersions.item()
        self._roots = [term.root[..., 0, 0] for term in draw.random_effects]
        self._effects = [term.values[..., 0, 0].copy() for term in draw.random_effects]
        self._eta = FittedModel(family, draw).linear_predictor(data)[:, 0]
        self._response = family.given(data.response, self._eta, data.frequencies)
        uses, terms = design.uses(), {term.name: term for term in design.terms}
        counts, varying = Counter(use.column for use in uses), design.kept_terms([])
        # Evaluating the formula is slow, and a column that is only a main effect does without.
        self._alone = {
            use.column: self._slopes[terms[use.term].columns]
            for use in uses
            if counts[use.column] == 1 and use.function == ""
            if not use.interacts and use.term not in varying
        }

    def changes(
        self, rows: Integers, frame: pd.DataFrame, proposals: Mapping[str, Floats]
    ) -> Floats:
        """Of these rows' linear predictor from the first proposal, as proposal x row. A factor's
        proposals are the places of its levels."""
        count = len(next(iter(proposals.values())))
        eta = np.zeros((count, len(frame)))
        for name in (name for name in proposals if name in self._alone):
            if isinstance(frame[name].dtype, pd.CategoricalDtype):
                eta += np.append(0.0, self._alone[name])[proposals[name].astype(int)]
            else:
                eta += self._alone[name] * (proposals[name] - proposals[name][0])
        if others := [name for name in proposals if name not in self._alone]:
            step = max(_CELLS_AT_ONCE // (len(frame) * len(self._slopes)), 1)
            for start in range(0, count, step):
                some = {name: proposals[name][start : start + step] for name in others}
                eta[start : start + step] += self._by_formula(rows, frame, some)
        return np.asarray(eta - eta[0])

    def _by_formula(
        self, rows: Integers, frame: pd.DataFrame, proposals: Mapping[str, Floats]
    ) -> Floats:
        count = len(next(iter(proposals.values())))
        copies = frame.iloc[np.tile(np.arange(len(frame)), count)].copy()
        for name, values in proposals.items():
            copies[name] = typed_as(frame[name], values.ravel())
        x = self._design.encode(copies).reshape(count, len(frame), -1)
        eta = x @ self._slopes
        for clustering, effects in zip(self._data.clusters, self._effects, strict=True):
            for column, slopes in zip(clustering.slopes.columns, effects[1:], strict=True):
                eta += x[..., column] * slopes[clustering.levels[rows]]
        return eta

    def of_rows(self, rows: Integers, changes: Floats) -> Floats:
        response, eta = self._response[rows], self._eta[rows] + changes
        with np.errstate(all="ignore"):
            logs = self._family.log_likelihood(response, eta, self._dispersion)
        return np.asarray(np.nan_to_num(logs, nan=-np.inf))

    def of_intercepts(self, term: int, groups: Integers, changes: Floats) -> Floats:
        """The log prior of these groups' effects, if their intercepts changed so."""
        inverse = np.linalg.inv(self._roots[term])
        normals = self._effects[term][:, groups].T @ inverse.T + changes[..., None] * inverse[:, 0]
        return np.asarray(-np.sum(normals**2, axis=-1) / 2)

    def move(self, rows: Integers, changes: Floats) -> None:
        self._eta[rows] += changes

    def move_intercepts(self, term: int, groups: Integers, changes: Floats) -> None:
        self._effects[term][0, groups] += changes


def typed_as(column: pd.Series, values: Floats) -> pd.Categorical | Floats:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Categorical.from_codes(values.astype(int), dtype=column.dtype)
    return values
