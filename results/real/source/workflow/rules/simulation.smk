from priorbench.study.config.methods import listed_methods
from priorbench.study.methods import code_of_prior
from priorbench.study.run.code import PRIORS
from priorbench.study.run.study import INHERITED_PACK
from priorbench.study.simulation.design.choices import precision_of
from priorbench.study.simulation.fitting import cost
from priorbench.study.simulation.fitting.plan import measuring
from priorbench.study.simulation.summaries.details import DETAILS
from priorbench.study.stages.logistic.designs import code_of_logistic

SHAPED_PRIORS = listed_methods(STUDY.config, STUDY.config.get("prior_shapes", {}).get("priors", []))


# The fits themselves are kept in fits/, and are no outputs: Snakemake deletes those of a failed job.
rule fit_block:
    """Fit methods to some blocks of replicates, and measure each fit."""
    input:
        INPUTS,
    output:
        f"{FOLDER}packs/{{pack}}.parquet",
    log:
        f"{FOLDER}logs/packs/{{pack}}.log",
    wildcard_constraints:
        pack="[0-9a-f]+",
    priority: 1
    group:
        "fits"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(lambda wildcards: cost.megabytes_for(STUDY.packs[wildcards.pack])),
        runtime=doubling(lambda wildcards: cost.guessed_minutes_for(STUDY.packs[wildcards.pack])),
    params:
        blocks=lambda wildcards: [block.order for block in STUDY.packs[wildcards.pack]],
        measures=lambda wildcards: measuring(STUDY.config),
        code=code_of("fit_block.py", wording=False),
        revision=revision_of("packs/{pack}.parquet"),
    script:
        "../../scripts/fit_block.py"


rule grow_cells:
    """With max_replicates, add blocks to some cells until each has the wanted precision."""
    input:
        packs=lambda wildcards: [
            f"{FOLDER}packs/{pack}.parquet" for pack in STUDY.packs_grown_by(wildcards.pack)
        ],
    output:
        f"{FOLDER}growth/{{pack}}.parquet",
    log:
        f"{FOLDER}logs/growth/{{pack}}.log",
    priority: 1
    group:
        "growth"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(lambda wildcards: cost.megabytes_for(STUDY.growth[wildcards.pack])),
        runtime=doubling(lambda wildcards: cost.guessed_minutes_for(STUDY.growth[wildcards.pack])),
    params:
        cells=lambda wildcards: [growth.order for growth in STUDY.growth[wildcards.pack]],
        measures=lambda wildcards: measuring(STUDY.config),
        precision=lambda wildcards: precision_of(STUDY.config),
        code=code_of("grow_cells.py", wording=False),
        revision=revision_of("growth/{pack}.parquet"),
    script:
        "../../scripts/grow_cells.py"


rule inherit_fits:
    """In a challenge, take over the fits of the study that is challenged."""
    input:
        INPUTS,
    output:
        f"{FOLDER}{INHERITED_PACK}",
    log:
        f"{FOLDER}logs/inherit_fits.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(3000),
        runtime=doubling(10),
    params:
        config=lambda wildcards: STUDY.config,
        code=code_of("inherit_fits.py", lambda wildcards: PRIORS),
    script:
        "../../scripts/inherit_fits.py"


rule summarise_simulation:
    """Means, medians and paired comparisons of the fits, with their Monte Carlo errors."""
    input:
        packs=[f"{FOLDER}{pack}" for pack in STUDY.pack_files],
    output:
        **new_tables(*Stage("simulation", STUDY.config).tables),
        details=f"{FOLDER}{DETAILS}",
    log:
        f"{FOLDER}logs/summarise_simulation.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(3000),
        runtime=doubling(10),
    params:
        config=lambda wildcards: STUDY.sections("seed", "simulation"),
        code=code_of("summarise_simulation.py", lambda wildcards: PRIORS),
    script:
        "../../scripts/summarise_simulation.py"


rule fit_logistic:
    """Do heavy tails help in logistic regression, and is the horseshoe stable there?"""
    output:
        **new_tables("logistic_tails", "logistic_stability"),
    log:
        f"{FOLDER}logs/fit_logistic.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(60),
    params:
        settings=section("logistic"),
        code=code_of("fit_logistic.py", lambda wildcards: code_of_logistic()),
    script:
        "../../scripts/fit_logistic.py"


rule check_rivals:
    """The classical lasso and ridge, against the figures of Zou and Hastie (2005)."""
    output:
        **new_tables("zou_hastie"),
    log:
        f"{FOLDER}logs/check_rivals.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(10),
    params:
        settings=section("zou_hastie"),
        code=code_of("check_rivals.py"),
    script:
        "../../scripts/check_rivals.py"


rule trace_priors:
    """The density and the shrinkage profile of each prior."""
    input:
        INPUTS,
    output:
        **new_tables("prior_shapes"),
    log:
        f"{FOLDER}logs/trace_priors.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(10),
    params:
        priors=lambda wildcards: SHAPED_PRIORS,
        seed=STUDY.config["seed"],
        code=code_of(
            "trace_priors.py", lambda wildcards: sum(map(code_of_prior, SHAPED_PRIORS), [])
        ),
        revision=revision_of("tables/prior_shapes.csv"),
    script:
        "../../scripts/trace_priors.py"
