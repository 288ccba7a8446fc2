rule judge_claims:
    input:
        **outputs.csv_paths(name for name in TABLES if name in outputs.EVIDENCE),
    output:
        **tables_from("judge_claims"),
    log:
        "logs/judge_claims.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500),
        runtime=growing(10),
    params:
        spec=settings("claims"),
        code=script_digest("judge_claims"),
    script:
        "../../scripts/judge_claims.py"


rule check_rivals:
    output:
        **tables_from("check_rivals"),
    log:
        "logs/check_rivals.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500),
        runtime=growing(10),
    params:
        spec=settings("zou_hastie"),
        code=script_digest("check_rivals"),
    script:
        "../../scripts/check_rivals.py"
