rule prepare_data:
    """Copy the study's tables and own code into its folder, where they cannot change."""
    output:
        f"{FOLDER}inputs.json",
    log:
        f"{FOLDER}logs/prepare_data.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(10),
    params:
        checksums=lambda wildcards: STUDY.checksums,
        sources=lambda wildcards: STUDY.sources,
        origins=lambda wildcards: STUDY.origins,
        code=code_of("prepare_data.py"),
        revision=revision_of("inputs.json"),
    script:
        "../../scripts/prepare_data.py"
