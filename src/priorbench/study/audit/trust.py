"""Whether redoing a study's fits would run code that is not priorbench's."""

from collections.abc import Iterable, Mapping
from typing import Any

from priorbench.core.errors import InputError
from priorbench.study.config.locations import STUDIES
from priorbench.study.methods import own_key
from priorbench.study.simulation.design.cells import cells_of
from priorbench.study.simulation.design.choices import measures_of

Parts = Iterable[Mapping[str, Any]]


def needs_trust(methods: Parts, designs: Parts) -> bool:
    """A prior whose text is that of a file in priorbench's own studies is priorbench's code."""
    ours = [None, *(file.read_text("utf-8") for file in STUDIES.glob("*.py"))]
    has_code = any(method.get("code") not in ours or own_key(method) for method in methods)
    return has_code or any("generator" in design for design in designs)


def study_needs_trust(config: Mapping[str, Any]) -> bool:
    has_measures = any("function" in entry for entry in measures_of(config).values())
    designs = (cell.design for cell in cells_of(config))
    return has_measures or needs_trust(config["simulation"]["methods"], designs)


def check_trust(needed: bool, given: bool) -> None:
    if needed and not given:
        raise InputError(
            "This study has code of its author's own, and redoing fits runs it. "
            "Read it in manifest.json, then add --trust."
        )
