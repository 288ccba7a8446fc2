rule check_consistency:
    output:
        **tables_from("check_consistency"),
    log:
        "logs/check_consistency.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(60),
    params:
        spec=settings("consistency"),
        code=script_digest("check_consistency"),
    script:
        "../../scripts/check_consistency.py"


rule check_criteria:
    output:
        **tables_from("check_criteria"),
    log:
        "logs/check_criteria.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500),
        runtime=growing(20),
    params:
        spec=settings("criteria"),
        code=script_digest("check_criteria"),
    script:
        "../../scripts/check_criteria.py"


rule work_examples:
    output:
        **tables_from("work_examples"),
    log:
        "logs/work_examples.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500),
        runtime=growing(10),
    params:
        spec=settings(),
        code=script_digest("work_examples", files=tuple(STUDY_DATA.glob("*.csv"))),
    script:
        "../../scripts/work_examples.py"
