"""What the last jobs of every study do: typeset its tables, and write its page."""

import platform
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from priorbench.report.latex import to_latex
from priorbench.report.page import PrintedFigure, PrintedTable, render_page
from priorbench.study.audit.recipe import uv_command
from priorbench.study.audit.trust import study_needs_trust
from priorbench.study.run.manifest import source_state
from priorbench.study.run.mixed_environments import note_on_environments
from priorbench.study.run.provenance import recorded
from priorbench.study.stage import Config, stages_of

Tables = Mapping[str, pd.DataFrame]


def _printed(config: Config, tables: Tables) -> dict[str, PrintedTable]:
    return {
        name: PrintedTable(
            caption=table.caption,
            cells=table.layout(tables).astype(str),
            rule=recorded(f"tables/{name}.csv")["rule"],
            see=list(table.see(tables)) if table.see else [],
        )
        for stage in stages_of(config)
        for name, table in stage.tables.items()
        if table.layout
    }


def typeset_tables(config: Config, tables: Tables) -> dict[str, str]:
    printed = _printed(config, tables)
    return {name: to_latex(table.cells, name, table.caption) for name, table in printed.items()}


def write_report(config: Config, tables: Tables, plots: Mapping[str, tuple[str, list[str]]]) -> str:
    """`plots` has each figure's caption and the names of its tables."""
    stages = stages_of(config)
    figures = {
        name: PrintedFigure(
            caption, data, Path("figures", f"{name}.png"), recorded(f"figures/{name}.png")["rule"]
        )
        for name, (caption, data) in plots.items()
    }
    templates = {
        file: {"findings": stage.module("findings")} for stage in stages for file in stage.templates
    }
    counters = [getattr(stage.module("findings"), "count_fits", None) for stage in stages]
    return render_page(
        templates,
        config=config,
        tables=tables,
        printed=_printed(config, tables),
        figures=figures,
        fit_counts=[found for count in counters if count for found in count(tables)],
        source=source_state(),
        from_copy=uv_command(config, platform.python_version()),
        environments=note_on_environments(tables),
        trust="simulation" in config and study_needs_trust(config),
    )
