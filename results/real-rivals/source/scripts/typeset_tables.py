from priorbench.study.run.job import Job
from priorbench.study.run.presentation import typeset_tables

with Job(snakemake) as job:
    job.write(typeset_tables(job.params.config, job.tables()))
