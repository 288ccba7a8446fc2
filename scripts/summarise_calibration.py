from pathlib import Path

from job import job

from priorbench.files.csv_text import read_csv, write_csv
from priorbench.study.stages.calibration.compute import summarise

with job(snakemake) as output:
    for name, table in summarise([read_csv(Path(path)) for path in snakemake.input]).items():
        write_csv(table, output[name])
