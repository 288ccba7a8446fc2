"""What a fit knows besides its data and its draws, all of which is saved with it."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from priorbench.api.recipe import Recipe
from priorbench.priors.parts.own import is_own
from priorbench.report.text_table import json_ready


@dataclass
class Record:
    recipe: Recipe | None = None  # format 1 has none, and a user's own prior is not saved
    doubts: list[str] = field(default_factory=list)
    command: str = ""
    is_projection: bool = False
    # These come from the rows, and outlive them.
    event: str | None = None
    rows: int = 0
    count: int = 0
    spreads: list[float] = field(default_factory=list)
    performance: dict[str, Any] | None = None  # "method", "measures" and "calibration"

    def as_facts(self) -> dict[str, Any]:
        recipe = None
        if self.recipe and not is_own(self.recipe.prior):
            plain = json.dumps(
                asdict(self.recipe), default=lambda v: getattr(v, "tolist", v.__str__)()
            )
            recipe = json.loads(plain) | {"cores": None}
        return dict(json_ready(vars(self) | {"recipe": recipe}))

    @classmethod
    def from_facts(cls, facts: dict[str, Any]) -> "Record":
        recipe = Recipe(**facts["recipe"]) if facts.get("recipe") else None
        return replace(cls(**facts), recipe=recipe)
