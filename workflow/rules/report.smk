from priorbench.study.run.code import PRIORS, modules_of, parts_of_page


rule draw_figure:
    """Draw one figure from the tables."""
    input:
        tables=lambda wildcards: tables(STUDY.figures[wildcards.figure].tables),
    output:
        png=report(
            f"{FOLDER}figures/{{figure}}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"Figure": "{figure}"},
        ),
        pdf=f"{FOLDER}figures/{{figure}}.pdf",
    log:
        f"{FOLDER}logs/figures/{{figure}}.log",
    group:
        "figures"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(2),
    params:
        draw=lambda wildcards: STUDY.figures[wildcards.figure].reference,
        options=lambda wildcards: dict(STUDY.figures[wildcards.figure].options),
        caption=lambda wildcards: STUDY.figures[wildcards.figure].caption,
        in_colour=not STUDY.config.get("report", {}).get("black_and_white"),
        code=code_of(
            "draw_figure.py",
            lambda wildcards: [STUDY.figures[wildcards.figure].reference, *PRIORS],
        ),
        revision=revision_of("figures/{figure}.png"),
    script:
        "../../scripts/draw_figure.py"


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
