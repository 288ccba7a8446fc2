"""What a study hands to a method that analyses a whole table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from priorbench.core.arrays import Floats


@dataclass(frozen=True)
class TableTask:
    table: Any  # a pandas DataFrame
    test: Any = None  # further rows with their responses, which a method must not be shown
    response: str = "y"
    y_test: Floats | None = None  # as the study scores them
    truth: Mapping[str, float] | None = None  # for an oracle
    # What the condition says of its model, as arguments of `priorbench.fit`.
    model: Mapping[str, Any] = field(default_factory=dict)
    horizon: float | None = None  # for a time to event, predictions are of the risk by then

    @property
    def rows_to_predict(self) -> Any:
        return None if self.test is None else self.test.drop(columns=self.response, errors="ignore")
