from priorbench.study.run.job import Job
from priorbench.study.stages.logistic.compute import analyse

with Job(snakemake) as job:
    job.write(analyse(**job.params.settings))
