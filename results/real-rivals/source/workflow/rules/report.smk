from priorbench.study.run.code import PRIORS, modules_of, parts_of_page

# A job takes as long to start as to draw a figure, so two jobs draw all of ours.
BUILT_IN_FIGURES = [
    (stage.name, name)
    for stage in STUDY.stages
    for name in stage.figures
    if not name.startswith("own-")
]
OF_SIMULATION = [name for stage, name in BUILT_IN_FIGURES if stage == "simulation"]
OF_OTHER_STAGES = [name for stage, name in BUILT_IN_FIGURES if stage != "simulation"]
IN_COLOUR = not STUDY.config.get("report", {}).get("black_and_white")


rule draw_simulation_figures:
    """Draw the simulation's figures from its tables."""
    input:
        tables=tables_behind(OF_SIMULATION),
    output:
        new_figures(OF_SIMULATION),
    log:
        f"{FOLDER}logs/draw_simulation_figures.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(10 + len(OF_SIMULATION)),
    params:
        drawings=lambda wildcards: drawings_of(OF_SIMULATION),
        in_colour=IN_COLOUR,
        code=code_of("draw_figures.py", lambda wildcards: code_of_figures(OF_SIMULATION)),
    script:
        "../../scripts/draw_figures.py"


rule draw_other_figures:
    """Draw the figures of the other stages."""
    input:
        tables=tables_behind(OF_OTHER_STAGES),
    output:
        new_figures(OF_OTHER_STAGES),
    log:
        f"{FOLDER}logs/draw_other_figures.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(10),
    params:
        drawings=lambda wildcards: drawings_of(OF_OTHER_STAGES),
        in_colour=IN_COLOUR,
        code=code_of("draw_figures.py", lambda wildcards: code_of_figures(OF_OTHER_STAGES)),
    script:
        "../../scripts/draw_figures.py"


rule draw_own_figure:
    """Draw one figure with the user's function, which has a process to itself."""
    input:
        tables=lambda wildcards: tables_behind([wildcards.figure]),
    output:
        png=report(
            f"{FOLDER}figures/{{figure}}.png",
            category="Figures",
            labels=lambda wildcards: labels_of(wildcards.figure),
        ),
        pdf=f"{FOLDER}figures/{{figure}}.pdf",
    log:
        f"{FOLDER}logs/figures/{{figure}}.log",
    wildcard_constraints:
        figure="own-.*",
    group:
        "figures"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(2),
    params:
        drawings=lambda wildcards: drawings_of([wildcards.figure]),
        in_colour=IN_COLOUR,
        code=code_of("draw_figures.py", lambda wildcards: code_of_figures([wildcards.figure])),
        revision=revision_of("figures/{figure}.png"),
    script:
        "../../scripts/draw_figures.py"


rule typeset_tables:
    """Set the tables in LaTeX."""
    input:
        tables=tables(STUDY.tables),
    output:
        [f"{FOLDER}tables/{name}.tex" for name in STUDY.printed_tables],
    log:
        f"{FOLDER}logs/typeset_tables.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(3000),
        runtime=doubling(10),
    params:
        config=lambda wildcards: STUDY.sections(),
        code=code_of(
            "typeset_tables.py", lambda wildcards: [*PRIORS, *modules_of(STUDY.stages, "tables")]
        ),
    script:
        "../../scripts/typeset_tables.py"


rule write_report:
    """Write the report: one page with the findings, figures and tables."""
    input:
        tables=tables(STUDY.tables),
        figures=[f"{FOLDER}figures/{name}.png" for name in STUDY.figures],
    output:
        f"{FOLDER}report.html",
    log:
        f"{FOLDER}logs/write_report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(3000),
        runtime=doubling(10),
    params:
        config=lambda wildcards: STUDY.sections(),
        figures=lambda wildcards: {
            name: (plot.caption, plot.tables) for name, plot in STUDY.figures.items()
        },
        code=code_of("write_report.py", lambda wildcards: parts_of_page(STUDY.stages)),
    script:
        "../../scripts/write_report.py"


rule write_manifest:
    """Record every file's checksum, and the code and environment that made it."""
    input:
        [f"{FOLDER}{name}" for name in STUDY.results],
    output:
        f"{FOLDER}manifest.json",
    log:
        f"{FOLDER}logs/write_manifest.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(10),
    params:
        config=lambda wildcards: STUDY.config,
        results=STUDY.results,
        code=code_of("write_manifest.py"),
    script:
        "../../scripts/write_manifest.py"
