from priorbench.study.audit.inheritance import inherited_fits
from priorbench.study.config.locations import OWN
from priorbench.study.run.job import Job
from priorbench.study.simulation.fitting.blocks import as_pack

with Job(snakemake) as job:
    job.write(as_pack(inherited_fits(job.params.config, OWN)))
