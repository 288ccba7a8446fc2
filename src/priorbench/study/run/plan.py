"""Every job of a study: its stages' own, and those that present them."""

from pathlib import Path

from priorbench import priors
from priorbench.files.code_digest import PACKAGE
from priorbench.priors.parts.prior import reference_to
from priorbench.study.config.own_files import OWN, own_facts
from priorbench.study.run.manifest import MANIFEST
from priorbench.study.stages.parts.job import Job, csv_paths
from priorbench.study.stages.parts.stage import Config, stages_of

_HERE = "priorbench.study.run"


def plan_jobs(config: Config) -> list[Job]:
    jobs: list[Job] = []
    labels = [reference_to(name, "PRIOR") for name in priors.NAMES]
    layouts: list[str | Path] = [*labels]
    words: list[str | Path] = [*(PACKAGE / "report" / "templates").iterdir()]
    rules, images = {}, {}
    in_colour = not config.get("report", {}).get("black_and_white")
    tables: dict[str, str] = {}
    typeset: dict[str, str] = {}
    for stage in stages_of(config):
        jobs += stage.jobs()
        rules[stage.name] = jobs[-1].rule
        tables |= csv_paths(stage.tables)
        typeset |= {name: f"tables/{name}.tex" for name, t in stage.tables.items() if t.layout}
        layouts.append(f"{stage.package}.tables")
        words += stage.templates
        words += [module.__name__ for module in map(stage.module, ["findings"]) if module]
        for name, plot in stage.figures.items():
            draw = f"{plot.draw.__module__}:{plot.draw.__name__}"
            jobs.append(
                Job(
                    *("draw_figure", f"{_HERE}.presentation:draw_figure"),
                    {"draw": draw, "options": dict(plot.options), "in_colour": in_colour},
                    {"tables": csv_paths(plot.tables)},
                    {kind: f"figures/{{part}}.{kind}" for kind in ("png", "pdf")},
                    part=name,
                    uses=[draw, *labels],
                    group="figures",
                    minutes=5,
                )
            )
            images[name] = f"figures/{name}.png"
    # A comment in a user's file changes its checksum, and nothing that is shown.
    shown = config | {"own": {"shapes": own_facts(config, "shapes")}}
    if typeset:
        function = f"{_HERE}.presentation:typeset_tables"
        given = {"config": shown, "rules": rules}, {"tables": tables}, typeset
        jobs.append(Job("typeset_tables", function, *given, uses=layouts))
    jobs.append(
        Job(
            *("write_report", f"{_HERE}.presentation:write_report"),
            {"config": shown, "rules": rules},
            {"tables": tables, "images": images},
            {"page": "report.html"},
            uses=[*layouts, *words],
        )
    )
    results = [path for job in jobs for path in job.outputs]
    own = [str(OWN / name) for name in own_facts(config, "files")]
    kept = [path for job in jobs for path in job.keeps]
    arguments = {"config": config, "files": [*results, *kept, *own]}
    function, patterns = f"{_HERE}.manifest:build_manifest", {"manifest": MANIFEST}
    last = Job("write_manifest", function, arguments, patterns=patterns, after=results, keeps=own)
    return [*jobs, last]
