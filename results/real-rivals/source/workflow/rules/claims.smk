from priorbench.study.run.code import modules_of

JUDGES = modules_of(STUDY.stages, "claims")


rule judge_claims:
    """Give a verdict on each claim of the sources, from the stages that ran."""
    input:
        tables=tables(name for stage in STUDY.stages for name in stage.evidence),
    output:
        **new_tables("claims", "questions", "claim_parts"),
    log:
        f"{FOLDER}logs/judge_claims.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(10),
    params:
        judges=JUDGES,
        margins=section("claims"),
        code=code_of("judge_claims.py", lambda wildcards: JUDGES),
    script:
        "../../scripts/judge_claims.py"
