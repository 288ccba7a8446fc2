from priorbench.methods.registry import make_method

EXAMPLES = ["hald.csv", "uscrime_log.csv"]
CODE_OF_EXAMPLES = [*make_method("flat").code, *(STUDY_DATA / name for name in EXAMPLES)]


rule check_consistency:
    """Does the robust prior find the true model as n grows?"""
    output:
        **new_tables("consistency", "consistency_glm"),
    log:
        f"{FOLDER}logs/check_consistency.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(60),
    params:
        settings=section("consistency"),
        code=code_of("check_consistency.py"),
    script:
        "../../scripts/check_consistency.py"


rule check_criteria:
    """Check the seven criteria for model-choice priors, for the robust prior and its rivals."""
    output:
        **new_tables("criteria", "criteria_evidence", "robust_properties", "criteria_curves"),
    log:
        f"{FOLDER}logs/check_criteria.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(20),
    params:
        settings=section("criteria"),
        code=code_of("check_criteria.py"),
    script:
        "../../scripts/check_criteria.py"


rule work_examples:
    """Variable selection and an exact linear model, on the Hald and US crime data."""
    input:
        tables=[data_file(name) for name in EXAMPLES],
    output:
        **new_tables("example_inclusion", "example_models", "linear_posterior", "linear_cases"),
    log:
        f"{FOLDER}logs/work_examples.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(10),
    params:
        settings=section("examples"),
        code=code_of("work_examples.py", lambda wildcards: CODE_OF_EXAMPLES),
    script:
        "../../scripts/work_examples.py"
