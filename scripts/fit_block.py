from priorbench.study.run.job import Job
from priorbench.study.simulation.fitting.blocks import fill_pack

with Job(snakemake) as job:
    blocks = job.params.blocks
    job.write(fill_pack(blocks, job.params.measures), kept=[block[0] for block in blocks])
