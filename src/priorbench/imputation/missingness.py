"""How much of a data set is missing."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from priorbench.core.errors import InputError
from priorbench.data.dataset import Dataset

_MOST_NAMED = 8
_FEWEST_VALUES = 3


@dataclass(frozen=True)
class Missingness:
    """A weighted row counts as often as it was seen."""

    rows: int
    incomplete_rows: int
    missing: Mapping[str, int]  # in each column that has gaps, the most first

    @classmethod
    def of(cls, dataset: Dataset) -> "Missingness | None":
        frame, weights = dataset.frame, dataset.roles.weights
        gaps = frame[dataset.imputed_columns].isna()
        if not gaps.to_numpy().any():
            return None
        counts = gaps.sum().sort_values(ascending=False, kind="stable")
        return cls(
            rows=round(frame[weights].sum()) if weights else len(frame),
            incomplete_rows=int(gaps.any(axis=1).sum()),
            missing={str(name): int(count) for name, count in counts.items() if count},
        )

    def sentence(self) -> str:
        named = [f"{name} ({count:,})" for name, count in self.missing.items()]
        if len(named) > _MOST_NAMED:
            named[_MOST_NAMED - 1 :] = [f"and {len(named) - _MOST_NAMED + 1:,} more columns"]
        verb = "has" if self.incomplete_rows == 1 else "have"
        rows = f"{self.incomplete_rows:,} of {self.rows:,} rows"
        return f"{rows} {verb} missing values: {', '.join(named)}."


def check_imputable(dataset: Dataset) -> None:
    """Refuse where the prior alone would decide what is imputed."""
    seen = dataset.frame[dataset.imputed_columns].notna()
    seen = seen.loc[:, ~seen.all()]
    counts = seen.sum()
    if counts.min() < _FEWEST_VALUES and not dataset.roles.weights:
        raise InputError(
            f"Column {counts.idxmin()!r} has only {counts.min()} values, too few to impute the "
            "rest from. Leave it out."
        )
    flags = seen.to_numpy(np.float32)
    if len(apart := np.argwhere(flags.T @ flags == 0)):
        one, other = seen.columns[apart[0]]
        raise InputError(
            f"Columns {one!r} and {other!r} are never recorded together, so the data say nothing "
            "of how they relate. Leave one out or, if they measure one thing, merge them."
        )
