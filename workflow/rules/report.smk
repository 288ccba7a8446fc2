rule draw_figure:
    input:
        unpack(lambda wildcards: outputs.csv_paths(outputs.FIGURES[wildcards.figure].tables)),
    output:
        png=report(
            "figures/{figure}.png",
            caption=caption("figure", "."),
            category="Figures",
        ),
        pdf="figures/{figure}.pdf",
    log:
        "logs/figures/{figure}.log",
    group:
        "figures"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500),
        runtime=growing(5),
    params:
        spec=lambda wildcards: {
            "module": outputs.FIGURES[wildcards.figure].module,
            "function": wildcards.figure,
        },
        code=lambda wildcards: figure_code(wildcards.figure),
        caption=lambda wildcards: outputs.caption("figures", wildcards.figure),
    script:
        "../../scripts/draw_figure.py"


rule typeset_tables:
    input:
        **outputs.csv_paths(TABLES),
    output:
        **{name: f"tables/{name}.tex" for name in outputs.typeset(TABLES)},
    log:
        "logs/typeset_tables.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        code=script_digest("typeset_tables", files=outputs.caption_files("tables")),
    script:
        "../../scripts/typeset_tables.py"


rule write_report:
    input:
        **outputs.csv_paths(TABLES),
        figures=expand("figures/{figure}.png", figure=FIGURES),
    output:
        page="report.html",
    log:
        "logs/write_report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        spec=lambda wildcards: STUDY,
        code=script_digest("write_report", files=outputs.report_files()),
    script:
        "../../scripts/write_report.py"


rule write_manifest:
    input:
        results=RESULTS,
    output:
        manifest="manifest.json",
    log:
        "logs/write_manifest.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        spec=lambda wildcards: STUDY,
        code=script_digest("write_manifest"),
    script:
        "../../scripts/write_manifest.py"
