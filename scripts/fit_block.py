import logging
from pathlib import Path

from job import job

from priorbench.data.scenarios import load_replicates
from priorbench.study.stages.simulation.compute import earlier_rows, measure_replicate, write_rows

with job(snakemake) as output:
    spec = snakemake.params.spec
    numbers = range(spec["first"], spec["last"] + 1)
    earlier = earlier_rows(Path(snakemake.output.fits))
    rows = [
        earlier.get(number) or measure_replicate(spec, number, data)
        for number, data in zip(numbers, load_replicates(Path(snakemake.input.data)), strict=False)
    ]
    logging.info("Fits computed: %d", len(set(numbers) - set(earlier)))
    write_rows(output["fits"], rows)
