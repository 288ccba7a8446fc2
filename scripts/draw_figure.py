from priorbench.study.run.drawing import draw_figure
from priorbench.study.run.job import Job

with Job(snakemake) as job:
    params = job.params
    job.write(draw_figure(params.draw, job.tables(), params.options, params.in_colour))
