from priorbench.study.stages.simulation import cost


rule prepare_data:
    output:
        data="data/{block}.npz",
    log:
        "logs/data/{block}.log",
    group:
        "data"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(lambda wildcards: cost.megabytes(block_of_data(wildcards))),
        runtime=growing(10),
    params:
        spec=lambda wildcards: block_of_data(wildcards).spec,
        code=lambda wildcards: block_of_data(wildcards).code,
    script:
        "../../scripts/prepare_data.py"


rule fit_block:
    input:
        # The paths fix what a block was made from, so file times have nothing to add.
        data=lambda wildcards: ancient(block_of_fits(wildcards).data_path),
    output:
        fits="fits/{block}.parquet",
    log:
        "logs/fits/{block}.log",
    group:
        "fits"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(lambda wildcards: cost.megabytes(block_of_fits(wildcards))),
        runtime=growing(lambda wildcards: cost.minutes(block_of_fits(wildcards))),
    params:
        spec=lambda wildcards: block_of_fits(wildcards).spec,
        code=lambda wildcards: block_of_fits(wildcards).code,
    script:
        "../../scripts/fit_block.py"


rule summarise_simulation:
    input:
        fits=list(FIT_BLOCKS),
    output:
        **tables_from("summarise_simulation"),
    log:
        "logs/summarise_simulation.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        spec=settings("simulation"),
        code=script_digest("summarise_simulation"),
    script:
        "../../scripts/summarise_simulation.py"
