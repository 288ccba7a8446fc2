"""Drawing a study's figures."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from priorbench.core.errors import ContractError, NothingToDraw, OwnCodeError, is_machine_fault
from priorbench.core.modules import definition
from priorbench.report.style import (
    drain_colour,
    fix_layout,
    house_style,
    in_place_of_a_figure,
    save_figure,
)
from priorbench.report.tables import Tables
from priorbench.study.stage import Drawing


def draw_figures(
    drawings: Mapping[str, Drawing], tables: Tables, in_colour: bool
) -> dict[str, Callable[[Path], object]]:
    """For each figure, a function that saves it in the format of a path."""
    return {
        name: partial(save_figure, _draw(drawing, tables, in_colour))
        for name, drawing in drawings.items()
    }


def _draw(drawing: Drawing, tables: Tables, in_colour: bool) -> Figure:
    # Copies, so that what one figure does to a table cannot reach the next.
    own_tables = {name: tables[name].copy() for name in drawing.tables}
    with house_style():
        try:
            figure: Figure = definition(drawing.function)(**own_tables, **drawing.options)
        except (NothingToDraw, OwnCodeError, ContractError) as error:
            if is_machine_fault(error):
                raise
            figure = in_place_of_a_figure(str(error))
        if not in_colour:
            drain_colour(figure)
        fix_layout(figure)
    return figure
