# The priorbench study. Run it with `priorbench run STUDY`, or `snakemake --cores all`.
from snakemake.utils import min_version

from priorbench.study.run.workflow import Study

min_version("9.27")

# There is no `configfile:`, as Snakemake would merge it into every other study's config.
STUDY = Study(workflow)


workdir: STUDY.folder


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/jobs.smk"


onsuccess:
    STUDY.on_success()


rule all:
    default_target: True
    input:
        STUDY.results,
