from priorbench.study.run.job import Job
from priorbench.study.stages.calibration.compute import summarise

with Job(snakemake) as job:
    job.write(summarise(list(job.tables().values())))
