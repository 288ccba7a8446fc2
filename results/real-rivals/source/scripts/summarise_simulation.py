from priorbench.study.run.job import Job
from priorbench.study.simulation.summaries.summarise import read_packs, summarise_simulation

with Job(snakemake) as job:
    job.write(summarise_simulation(read_packs(job.paths("packs")), job.params.config))
