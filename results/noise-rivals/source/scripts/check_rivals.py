from priorbench.study.run.job import Job
from priorbench.study.stages.zou_hastie.compute import check_rivals

with Job(snakemake) as job:
    job.write(check_rivals(**job.params.settings))
