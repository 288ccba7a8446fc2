from priorbench.study.run.job import Job
from priorbench.study.run.presentation import Origin, write_report

with Job(snakemake) as job:
    tables = job.tables()
    job.write(
        write_report(job.params.config, tables, job.params.figures, Origin.of_this_run(tables))
    )
