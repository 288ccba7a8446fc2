from priorbench.study.run.job import Job
from priorbench.study.stages.criteria.compute import check_criteria

with Job(snakemake) as job:
    job.write(check_criteria(**job.params.settings))
