"""Drawing one of a study's figures."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from priorbench.core.errors import ContractError, NothingToDraw, OwnCodeError, is_machine_fault
from priorbench.core.modules import definition
from priorbench.report.style import drain_colour, house_style, in_place_of_a_figure, save_figure
from priorbench.report.tables import Tables


def draw_figure(
    draw: str, tables: Tables, options: Mapping[str, Any], in_colour: bool
) -> Callable[[Path], None]:
    with house_style():
        try:
            figure = definition(draw)(**tables, **options)
        except (NothingToDraw, OwnCodeError, ContractError) as error:
            if is_machine_fault(error):
                raise
            figure = in_place_of_a_figure(str(error))
        if not in_colour:
            drain_colour(figure)
    return partial(save_figure, figure)
