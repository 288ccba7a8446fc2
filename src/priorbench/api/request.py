"""What the user asked to fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from priorbench.core.arrays import Floats
from priorbench.core.posterior import Sampling
from priorbench.families.parts.family import Family


@dataclass(frozen=True)
class Request:
    x: Floats
    y: Floats
    names: list[str]
    prior: Any  # a name, FILE.py:FUNCTION or a function
    options: Mapping[str, Any]
    groups: Sequence[object]
    standardize: bool
    sampling: Sampling
    seed: int
    engine: str | None = None
    family: Family = Family("normal", "identity")  # noqa: RUF009 (it is frozen)
    scale: Floats | None = None  # exposures or trials
