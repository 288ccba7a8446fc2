from priorbench.study.run.job import Job
from priorbench.study.stages.examples.compute import work_examples

with Job(snakemake) as job:
    data = job.tables()
    job.write(work_examples(data["hald"], data["uscrime_log"], **job.params.settings))
