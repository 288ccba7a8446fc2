from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.examples.compute import work_examples

with job(snakemake) as output:
    spec = snakemake.params.spec
    for name, table in work_examples(spec["seed"]).items():
        write_csv(table, output[name])
