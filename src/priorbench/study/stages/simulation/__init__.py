"""Methods compared on simulated data."""

from collections.abc import Mapping
from typing import Any

from priorbench.study.stages.parts.stage import Stage
from priorbench.study.stages.simulation.cells import is_plain
from priorbench.study.stages.simulation.config import resolve
from priorbench.study.stages.simulation.plan import plan_simulation


def pages(config: Mapping[str, Any]) -> list[str]:
    of_paper = ["page_paper"] * ("claims" in config)
    return ["page", *(["page_medians", *of_paper, "page_inference"] if is_plain(config) else [])]


def evidence(config: Mapping[str, Any]) -> list[str]:
    timed = ["speed"] * config["simulation"].get("timings", False)
    return ["conditions", "methods", "fits", "paired", "widths", *timed]


STAGE = Stage(__name__, 10, plan_simulation, resolve, evidence, pages)
