from pathlib import Path

from job import job

from priorbench.files.csv_text import write_csv
from priorbench.study.stages.simulation.summaries import summarise

with job(snakemake) as output:
    spec = snakemake.params.spec
    blocks = [Path(block) for block in snakemake.input.fits]
    for name, table in summarise(blocks, spec["simulation"], spec["seed"]).items():
        write_csv(table, output[name])
