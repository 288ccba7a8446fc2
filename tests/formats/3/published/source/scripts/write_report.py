from priorbench.study.run.job import Job
from priorbench.study.run.presentation import write_report

with Job(snakemake) as job:
    job.write(write_report(job.params.config, job.tables(), job.params.figures))
