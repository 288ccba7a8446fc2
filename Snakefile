# The priorbench study. Run it with `priorbench run STUDY`, or `snakemake --cores all`.
from snakemake.utils import min_version

from priorbench.study.run import launch

min_version("9.27")

# There is no `configfile:`, as Snakemake would merge it into every other study's config.
STUDY = launch.resolve_study(workflow, config)


workdir: launch.study_folder(workflow, STUDY)


launch.begin(workflow, STUDY)


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/calibration.smk"
include: "workflow/rules/real_data.smk"
include: "workflow/rules/model_choice.smk"
include: "workflow/rules/glm.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        RESULTS,
        "manifest.json",
