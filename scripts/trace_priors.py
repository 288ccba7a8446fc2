from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.prior_shapes.compute import prior_shapes

with job(snakemake) as output:
    write_csv(prior_shapes(snakemake.params.spec["seed"]), output["prior_shapes"])
