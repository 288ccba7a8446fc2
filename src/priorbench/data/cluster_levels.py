"""Which level of each random intercept a row belongs to."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.arrays import Integers
from priorbench.core.clusters import Clustering
from priorbench.data.numbers import label_of, loose_meaning

Label = tuple[str, ...]
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST_NUMBER = 15  # a longer code would lose digits as a number


@dataclass(frozen=True)
class ClusterLevels:
    """The levels that a fit has seen, as digests of their labels. Whoever can guess a label can
    look it up, so by default a saved fit has none of them."""

    columns: Sequence[str]
    exact: Sequence[str]
    loose: Sequence[str]  # of what 7 and 7.0, or Leeds and LEEDS, have in common
    withheld: int = 0  # the number of levels, if they were not saved

    @classmethod
    def of(cls, columns: Sequence[str], frame: pd.DataFrame) -> "ClusterLevels":
        labels = labels_in(columns, frame)[1]
        return cls(columns, [*map(_digest, labels)], [*map(_loose_digest, labels)])

    @property
    def name(self) -> str:
        return ":".join(self.columns)

    @property
    def count(self) -> int:
        return self.withheld or len(self.exact)

    def without_labels(self) -> "ClusterLevels":
        return ClusterLevels(self.columns, [], [], withheld=self.count)

    def encode(self, frame: pd.DataFrame) -> Clustering:
        """A row with no label is in a new level of its own."""
        counts = Counter(self.loose)
        exact = {digest: level for level, digest in enumerate(self.exact)}
        loose = {digest: level for level, digest in enumerate(self.loose) if counts[digest] == 1}
        of_rows, labels = labels_in(self.columns, frame)

        def level_of(label: Label) -> int:
            # A fit of format 3 has a label as its file spelt it, perhaps with a time of day.
            timed = tuple(f"{part} 00:00:00" if _DATE.fullmatch(part) else part for part in label)
            nearest = exact.get(_digest(timed), loose.get(_loose_digest(label), -1))
            return exact.get(_digest(label), nearest)

        found = [level_of(label) for label in labels]
        levels = np.array(found, np.int64)[of_rows]
        is_blank = np.array(["" in label for label in labels])[of_rows]
        apart = np.where(is_blank, len(labels) + np.arange(len(frame)), of_rows)
        levels[levels < 0] = -1 - np.unique(apart[levels < 0], return_inverse=True)[1]
        return Clustering(self.name, levels, len(self.exact))


def labels_in(columns: Sequence[str], frame: pd.DataFrame) -> tuple[Integers, list[Label]]:
    """Each row's place among the distinct labels, and those, in the order of their levels."""
    codes, names = [], []
    for column in columns:
        values = pd.Categorical(frame[column])
        codes.append(values.codes)
        names.append([*map(label_of, values.categories), ""])  # a missing one has the code -1
    distinct, places = np.unique(np.column_stack(codes), axis=0, return_inverse=True)
    labels = [tuple(own[code] for own, code in zip(names, row, strict=True)) for row in distinct]
    return places.ravel(), labels


def _digest(label: Sequence[Any]) -> str:
    return hashlib.blake2b(repr(list(label)).encode(), digest_size=8).hexdigest()


def _loose_digest(label: Label) -> str:
    return _digest([p.casefold() if len(p) > _LONGEST_NUMBER else loose_meaning(p) for p in label])
