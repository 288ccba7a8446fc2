from priorbench import priors
from priorbench.study.stages.calibration.plan import code_of_calibration


rule calibrate_prior:
    """Rank true values among posterior draws, for a prior in a family, or a few such pairs."""
    input:
        # Only an own prior or method needs the user's files.
        lambda wildcards: [] if wildcards.prior.partition("-")[0] in priors.NAMES else INPUTS,
    output:
        f"{FOLDER}calibration/{{prior}}.csv",
    log:
        f"{FOLDER}logs/calibration/{{prior}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(60),
    params:
        settings=lambda wildcards: STUDY.calibrations[wildcards.prior],
        code=code_of(
            "calibrate_prior.py",
            lambda wildcards: code_of_calibration(STUDY.calibrations[wildcards.prior]),
            wording=False,
        ),
        revision=revision_of("calibration/{prior}.csv"),
    script:
        "../../scripts/calibrate_prior.py"


rule summarise_calibration:
    """Test whether those ranks are uniform, as they are for a sampler that is right."""
    input:
        tables=[f"{FOLDER}calibration/{prior}.csv" for prior in STUDY.calibrations],
    output:
        **new_tables("calibration", "calibration_ranks"),
    log:
        f"{FOLDER}logs/summarise_calibration.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(10),
    params:
        code=code_of("summarise_calibration.py"),
    script:
        "../../scripts/summarise_calibration.py"
