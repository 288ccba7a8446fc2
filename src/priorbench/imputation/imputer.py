"""The model that completes new rows. It knows no response, and holds no row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats, Integers
from priorbench.core.errors import InputError
from priorbench.core.seeds import named_rng
from priorbench.imputation.regression import choose_features, correlations, draw_regression
from priorbench.imputation.variables import Variable, features_of, filled, places_of
from priorbench.numerics.scaling import centre_and_spread

VERSION = 1
DRAWS = 20  # of the parameters
_SWEEPS = 20


class _Conditional(NamedTuple):
    features: Integers
    coefficients: Floats  # draw x (intercept, then features) x level
    sd: Floats  # for each draw


@dataclass(frozen=True)
class Imputer:
    variables: Sequence[Variable]
    conditionals: Mapping[int, _Conditional]  # by the variable's position

    @classmethod
    def learn(
        cls,
        variables: Sequence[Variable],
        tables: Iterable[pd.DataFrame],
        weights: Floats,
        wanted: Iterable[str],
        rng: np.random.Generator,
    ) -> "Imputer":
        """For gaps in the `wanted` columns: a draw of the parameters from each table."""
        names, places = set(wanted), places_of(variables)
        targets = [j for j, variable in enumerate(variables) if variable.name in names]
        chosen: dict[int, Integers] = {}
        drawn: dict[int, list[Any]] = {j: [] for j in targets}
        for table in tables:
            features = features_of(variables, table)
            if not chosen:
                scaled = centre_and_spread(features, weights)[0]
                for j in targets:
                    strengths = correlations(scaled, scaled[:, places[j]], weights)
                    strengths[places[j]] = np.nan
                    chosen[j] = choose_features(strengths, weights.sum())
            for j in targets:
                x, scores = features[:, chosen[j]], variables[j].scores(table[variables[j].name])
                drawn[j].append(draw_regression(variables[j], x, scores, weights, rng))
        conditionals = {
            j: _Conditional(chosen[j], *map(np.array, zip(*drawn[j], strict=True))) for j in targets
        }
        return cls(variables, conditionals)

    def complete(self, frame: pd.DataFrame, count: int) -> pd.DataFrame:
        """`count` completed copies of the frame, one below another. Every row gets the same random
        numbers, so that what is drawn for it does not depend on the other rows."""
        places, gaps = places_of(self.variables), frame.isna()
        targets = {
            j: np.flatnonzero(gaps[variable.name])
            for j, variable in enumerate(self.variables)
            if gaps[variable.name].any()
        }
        features, scores = np.tile(features_of(self.variables, frame), (count, 1, 1)), {}
        for j, rows in targets.items():
            variable = self.variables[j]
            start = variable.draw_alone(_even_chances(variable.name, _SWEEPS, count))
            features[:, rows, places[j]] = variable.features(start[:, None])
        most_in_a_row = gaps[[self.variables[j].name for j in targets]].sum(axis=1).max()
        # A row with one gap depends on the last sweep alone.
        for sweep in reversed(range(_SWEEPS if most_in_a_row > 1 else 1)):
            for j, rows in targets.items():
                variable, (columns, coefficients, sd) = self.variables[j], self.conditionals[j]
                draws = np.arange(count) * len(sd) // count
                x = features[:, rows[:, None], columns]
                eta = coefficients[draws, :1] + x @ coefficients[draws, 1:]
                chances = _even_chances(variable.name, sweep, count)[:, None]
                scores[j] = variable.draw(eta, sd[draws, None], chances)
                features[:, rows, places[j]] = variable.features(scores[j])
        copies = frame.iloc[np.tile(np.arange(len(frame)), count)].copy()
        for j, drawn in scores.items():
            name = self.variables[j].name
            copies[name] = filled(copies[name], self.variables[j].values(drawn.ravel()))
        return copies

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Plain values, and arrays."""
        facts = {"version": VERSION, "variables": [*map(asdict, self.variables)]}
        arrays = {
            f"imputer_{j}_{part}": values
            for j, conditional in self.conditionals.items()
            for part, values in conditional._asdict().items()
        }
        return facts, arrays

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> "Imputer":
        if facts["version"] > VERSION:
            raise InputError(
                f"The imputation model has version {facts['version']}; upgrade priorbench."
            )
        variables = [Variable(**variable) for variable in facts["variables"]]
        conditionals = {
            j: _Conditional(*(arrays[f"imputer_{j}_{part}"] for part in _Conditional._fields))
            for j in range(len(variables))
        }
        return cls(variables, conditionals)


@lru_cache(4096)
def _even_chances(name: str, sweep: int, count: int) -> Floats:
    """Evenly spaced quantiles in random order, which add almost no Monte Carlo error."""
    return (named_rng("completion", name, sweep).permutation(count) + 0.5) / count
