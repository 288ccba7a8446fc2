from priorbench.study.run.drawing import draw_figures
from priorbench.study.run.job import Job

with Job(snakemake) as job:
    job.write(draw_figures(job.params.drawings, job.tables(), job.params.in_colour))
