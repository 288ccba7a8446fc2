from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.consistency.compute import check_consistency

with job(snakemake) as output:
    spec = snakemake.params.spec
    write_csv(check_consistency(spec["consistency"], spec["seed"]), output["consistency"])
