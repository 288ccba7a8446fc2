from priorbench.study.run.job import Job
from priorbench.study.run.preparation import prepare_data

with Job(snakemake) as job:
    job.write(prepare_data(job.params.checksums, job.params.sources, job.params.origins))
