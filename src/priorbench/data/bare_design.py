"""A design without its rows: enough to encode new ones."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from priorbench.core.arrays import Floats
from priorbench.data.cluster_levels import ClusterLevels
from priorbench.data.column_use import ColumnUse
from priorbench.data.dataset import Dataset
from priorbench.data.design import Design, Term


class BareDesign(Design):
    """`facts` are what `strip` gave. They hold levels, centres and knots, but no row."""

    def __init__(self, dataset: Dataset, facts: dict[str, Any]) -> None:
        types = {name: pd.CategoricalDtype(levels) for name, levels in facts["levels"].items()}
        self.dataset = replace(dataset, frame=dataset.frame.astype(object).astype(types))
        self.facts, self.names, self._formula = facts, facts["names"], None
        self.terms = [Term(**term) for term in facts["terms"]]
        self.clusters = [ClusterLevels(**levels) for levels in facts.get("clusters", [])]
        self.classes = tuple(facts.get("classes", ()))  # format 3 has only the event
        self.response_name, self.x = facts["response"], np.empty((0, len(self.names)))

    @property
    def learnt(self) -> list[Any]:
        return list(_unpack(self.facts["learnt"]))

    def encode(self, frame: pd.DataFrame) -> Floats:
        if self.dataset.roles.formula is None:
            return super().encode(frame)
        from priorbench.data.formula.model import encode_as_learnt

        x = encode_as_learnt(self.dataset, self.learnt, frame)
        return self._finite(x, self.names, frame)

    def response_as_given(self, frame: pd.DataFrame) -> pd.Series:
        if self.response_name in self.response_columns:
            return frame[self.response_name]
        from priorbench.data.formula.model import response_as_learnt

        values = response_as_learnt(self.dataset, self.learnt, frame)
        return pd.Series(self._finite(values, [self.response_name], frame)[:, 0])

    def uses(self) -> list[ColumnUse]:
        if self.dataset.roles.formula is None:
            return super().uses()
        from priorbench.data.formula.model import parse, uses_in

        return uses_in(parse(self.dataset))


def strip(design: Design, with_groups: bool) -> tuple[Dataset, dict[str, Any]]:
    """Only `with_groups` can it tell a group that it is given."""
    clusters = [
        asdict(levels if with_groups else levels.without_labels()) for levels in design.clusters
    ]
    if isinstance(design, BareDesign):
        return design.dataset, design.facts | {"clusters": clusters}
    # Groups are often people, whose labels are no part of a result.
    labels = [*design.dataset.group_labels, *design.dataset.roles.impute_with]
    frame = design.dataset.frame
    factors = frame.drop(columns=labels).select_dtypes("category")
    books = {name: book for name, book in design.dataset.codebooks.items() if name not in labels}
    facts = {
        "names": design.names,
        "terms": [asdict(term) for term in design.terms],
        "response": design.response_name,
        "classes": list(design.classes),
        "levels": {name: list(column.cat.categories) for name, column in factors.items()},
        "learnt": _pack(design.learnt),
        "clusters": clusters,
    }
    return replace(design.dataset, frame=frame[:0].reset_index(drop=True), codebooks=books), facts


def _pack(value: Any) -> Any:
    """JSON has no arrays, and its keys are text."""
    if isinstance(value, dict):
        return {"items": [_pack(item) for item in value.items()]}
    if isinstance(value, np.ndarray):
        return {"array": value.tolist()}
    return [_pack(item) for item in value] if isinstance(value, list | tuple) else value


def _unpack(value: Any) -> Any:
    if isinstance(value, dict):
        return np.array(value["array"]) if "array" in value else dict(_unpack(value["items"]))
    return [_unpack(item) for item in value] if isinstance(value, list) else value
