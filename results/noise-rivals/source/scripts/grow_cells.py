from priorbench.study.run.job import Job
from priorbench.study.simulation.fitting.blocks import as_pack
from priorbench.study.simulation.fitting.growth import grow_cells

with Job(snakemake) as job:
    params = job.params
    fits, blocks = grow_cells(params.cells, job.paths("packs"), params.measures, params.precision)
    job.write(as_pack(fits), kept=blocks)
