from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.aircraft.compute import analyse

with job(snakemake) as output:
    spec = snakemake.params.spec
    for name, table in analyse(spec["aircraft"]["ess"], spec["seed"]).items():
        write_csv(table, output[name])
