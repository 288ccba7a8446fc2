from priorbench.priors.parts.prior import catalogue, prior_module


rule calibrate_prior:
    output:
        ranks="calibration/{prior}.csv",
    log:
        "logs/calibration/{prior}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500),
        runtime=growing(30),
    params:
        spec=lambda wildcards: {
            "prior": wildcards.prior,
            "replicates": STUDY["calibration"]["replicates"],
            "seed": STUDY["seed"],
        },
        code=lambda wildcards: script_digest("calibrate_prior", prior_module(wildcards.prior)),
    script:
        "../../scripts/calibrate_prior.py"


rule summarise_calibration:
    input:
        ranks=CALIBRATION_RANKS,
    output:
        **tables_from("summarise_calibration"),
    log:
        "logs/summarise_calibration.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        code=script_digest("summarise_calibration"),
    script:
        "../../scripts/summarise_calibration.py"


rule trace_priors:
    output:
        **tables_from("trace_priors"),
    log:
        "logs/trace_priors.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500),
        runtime=growing(5),
    params:
        spec=settings(),
        code=script_digest("trace_priors", *map(prior_module, catalogue())),
    script:
        "../../scripts/trace_priors.py"
