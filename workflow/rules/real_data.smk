from priorbench.priors.parts.prior import prior_module


rule cross_validate:
    output:
        ranking="real_data/{dataset}.csv",
    log:
        "logs/real_data/{dataset}.log",
    # The longest job of the full study, so it starts first.
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2500),
        runtime=growing(120),
    params:
        spec=lambda wildcards: {
            "dataset": wildcards.dataset,
            "priors": STUDY["real_data"]["priors"],
            "folds": STUDY["real_data"]["folds"],
            "seed": STUDY["seed"],
        },
        code=lambda wildcards: script_digest(
            "cross_validate",
            "priorbench.methods.compiled_prior",
            *map(prior_module, STUDY["real_data"]["priors"]),
            files=tuple(STUDY_DATA.glob(f"{wildcards.dataset}.csv")),
        ),
    script:
        "../../scripts/cross_validate.py"


rule collect_rankings:
    input:
        rankings=RANKINGS,
    output:
        **tables_from("collect_rankings"),
    log:
        "logs/collect_rankings.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        code=script_digest("collect_rankings"),
    script:
        "../../scripts/collect_rankings.py"
