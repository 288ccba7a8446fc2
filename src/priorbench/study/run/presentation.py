"""What the last jobs of every study do: draw its figures, typeset its tables, write its page."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from priorbench.core.errors import ContractError, NothingToDraw, OwnCodeError, is_machine_fault
from priorbench.core.modules import definition
from priorbench.report.latex import to_latex
from priorbench.report.page import PrintedFigure, PrintedTable, render_page
from priorbench.study.audit.trust import study_needs_trust
from priorbench.study.run.manifest import source_state
from priorbench.study.stages.parts.stage import Config, stages_of

Tables = Mapping[str, pd.DataFrame]


def draw_figure(
    draw: str, tables: Tables, options: Mapping[str, Any], in_colour: bool
) -> dict[str, Any]:
    from priorbench.report.style import drain_colour, house_style, in_place_of_a_figure, save_figure

    with house_style():
        try:
            figure = definition(draw)(**tables, **options)
        except (NothingToDraw, OwnCodeError, ContractError) as error:
            if is_machine_fault(error):
                raise
            figure = in_place_of_a_figure(str(error))
        if not in_colour:
            drain_colour(figure)
    return dict.fromkeys(("png", "pdf"), partial(save_figure, figure))


def _printed(config: Config, rules: Mapping[str, str], tables: Tables) -> dict[str, PrintedTable]:
    return {
        name: PrintedTable(
            *(table.caption, table.layout(tables).astype(str), rules[stage.name]),
            list(table.see(tables)) if table.see else [],
        )
        for stage in stages_of(config)
        for name, table in stage.tables.items()
        if table.layout
    }


def typeset_tables(config: Config, rules: Mapping[str, str], tables: Tables) -> dict[str, str]:
    """`rules` gives, for each stage, the rule that makes its tables."""
    printed = _printed(config, rules, tables)
    return {name: to_latex(table.cells, name, table.caption) for name, table in printed.items()}


def write_report(
    config: Config, rules: Mapping[str, str], tables: Tables, images: Mapping[str, Path]
) -> str:
    stages = stages_of(config)
    figures = {
        name: PrintedFigure(plot.caption, plot.tables, images[name])
        for stage in stages
        for name, plot in stage.figures.items()
    }
    templates = {
        file: {"findings": stage.module("findings")} for stage in stages for file in stage.templates
    }
    return render_page(
        templates,
        config=config,
        tables=tables,
        printed=_printed(config, rules, tables),
        figures=figures,
        source=source_state(),
        trust="simulation" in config and study_needs_trust(config),
    )
