from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.criteria.compute import check_criteria

with job(snakemake) as output:
    spec = snakemake.params.spec
    for name, table in check_criteria(spec["criteria"]["replicates"], spec["seed"]).items():
        write_csv(table, output[name])
