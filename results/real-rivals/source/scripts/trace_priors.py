from priorbench.study.run.job import Job
from priorbench.study.stages.prior_shapes.compute import prior_shapes

with Job(snakemake) as job:
    job.write(prior_shapes(job.params.priors, job.params.seed))
