from pathlib import Path

from job import job

from priorbench.files.csv_text import read_csv, write_csv
from priorbench.study.stages.claims.compute import judge_claims

with job(snakemake) as output:
    spec = snakemake.params.spec
    tables = {name: read_csv(Path(path)) for name, path in snakemake.input.items()}
    for name, table in judge_claims(tables, spec["claims"], spec["seed"]).items():
        write_csv(table, output[name])
