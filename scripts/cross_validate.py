from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.real_data.compute import cross_validate

with job(snakemake) as output:
    write_csv(cross_validate(**snakemake.params.spec), output["ranking"])
