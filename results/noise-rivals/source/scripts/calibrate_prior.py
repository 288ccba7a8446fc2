from priorbench.study.run.job import Job
from priorbench.study.stages.calibration.compute import calibrate_each

with Job(snakemake) as job:
    job.write(calibrate_each(job.params.settings))
