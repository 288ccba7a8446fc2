"""Methods compared on simulated data."""

from collections.abc import Mapping
from typing import Any

from priorbench.study.stages.parts.stage import Stage
from priorbench.study.stages.simulation.cells import is_plain
from priorbench.study.stages.simulation.config import resolve
from priorbench.study.stages.simulation.plan import plan_simulation


def pages(config: Mapping[str, Any]) -> list[str]:
    of_medians = ["page_medians", "page_inference"] * is_plain(config)
    return ["page", *of_medians, *["page_paper"] * ("claims" in config)]


_EVIDENCE = ("conditions", "methods", "fits", "paired", "widths")
STAGE = Stage(__name__, 10, plan_simulation, resolve, _EVIDENCE, pages)
