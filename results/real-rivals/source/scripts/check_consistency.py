from priorbench.study.run.job import Job
from priorbench.study.stages.consistency.compute import check_consistency

with Job(snakemake) as job:
    job.write(check_consistency(job.params.settings, job.params.settings["seed"]))
