from priorbench.study.run.job import Job
from priorbench.study.simulation.fitting.blocks import as_pack, fit_and_measure

with Job(snakemake) as job:
    blocks = job.params.blocks
    fits = fit_and_measure(blocks, job.params.measures)
    job.write(as_pack(fits), kept=[block.path for block in blocks])
