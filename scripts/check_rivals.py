from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.zou_hastie.compute import check_rivals

with job(snakemake) as output:
    spec = snakemake.params.spec
    write_csv(check_rivals(spec["zou_hastie"]["replicates"], spec["seed"]), output["zou_hastie"])
