from priorbench.study.run.job import Job
from priorbench.study.stages.calibration.compute import calibrate

with Job(snakemake) as job:
    job.write(calibrate(**job.params.settings))
