from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.calibration.compute import calibrate

with job(snakemake) as output:
    write_csv(calibrate(**snakemake.params.spec), output["ranks"])
