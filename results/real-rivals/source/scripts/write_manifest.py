from priorbench.study.run.folder import remove_unplanned
from priorbench.study.run.job import Job
from priorbench.study.run.manifest import build_manifest

with Job(snakemake) as job:
    remove_unplanned(job.params.results)
    job.write(build_manifest(job.params.config, job.params.results))
