from priorbench.study.run.job import Job
from priorbench.study.stages.claims.compute import judge_claims

with Job(snakemake) as job:
    margins = job.params.margins
    job.write(judge_claims(job.params.judges, job.tables(), margins, margins["seed"]))
