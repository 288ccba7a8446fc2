from priorbench.study.run.job import Job
from priorbench.study.stages.aircraft.compute import analyse

with Job(snakemake) as job:
    data = job.tables()
    job.write(analyse(data["aircraft_damage"], data["aircraft_textbook"], **job.params.settings))
