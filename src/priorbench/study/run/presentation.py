"""What the last jobs of every study do: typeset its tables, and write its page."""

import platform
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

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


class Origin(NamedTuple):
    """What a page says of how it was made, and where its figures are."""

    picture: Callable[[str], bytes]  # of a file
    rule_of: Callable[[str], str]  # a file
    source: Mapping[str, Any]
    python: str
    environments: str

    @classmethod
    def of_this_run(cls, tables: Tables) -> "Origin":
        python, note = platform.python_version(), note_on_environments(tables)
        return cls(
            lambda file: Path(file).read_bytes(), _recorded_rule, source_state(), python, note
        )


def _recorded_rule(file: str) -> str:
    return str(recorded(file)["rule"])


def _printed(
    config: Config, tables: Tables, rule_of: Callable[[str], str]
) -> dict[str, PrintedTable]:
    printed = {}
    for stage in stages_of(config):
        for name, table in stage.tables.items():
            if table.layout:
                cells, caption = table.as_printed(tables)
                printed[name] = PrintedTable(
                    caption=caption,
                    cells=cells,
                    rule=rule_of(f"tables/{name}.csv"),
                    see=list(table.see(tables)) if table.see else [],
                )
    return printed


def typeset_tables(config: Config, tables: Tables) -> dict[str, str]:
    printed = _printed(config, tables, _recorded_rule)
    return {name: to_latex(table.cells, name, table.caption) for name, table in printed.items()}


def write_report(
    config: Config,
    tables: Tables,
    plots: Mapping[str, tuple[str, list[str]]],
    origin: Origin,
    unabridged: bool = False,
) -> str:
    """`plots` has each figure's caption and the names of its tables. An `unabridged` report also
    has the parts that are beside this study's point."""
    stages = stages_of(config)
    figures = {
        name: PrintedFigure(
            caption,
            data,
            origin.picture(f"figures/{name}.png"),
            origin.rule_of(f"figures/{name}.png"),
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
        printed=_printed(config, tables, origin.rule_of),
        figures=figures,
        fit_counts=[found for count in counters if count for found in count(tables)],
        unabridged=unabridged,
        source=origin.source,
        from_copy=uv_command(config, origin.python),
        environments=origin.environments,
        trust="simulation" in config and study_needs_trust(config),
    )
