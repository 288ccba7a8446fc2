import importlib
from pathlib import Path

from job import job

from priorbench.files.csv_text import read_csv
from priorbench.report.style import house_style, save_figure

with job(snakemake) as output, house_style():
    spec = snakemake.params.spec
    draw = getattr(importlib.import_module(spec["module"]), spec["function"])
    figure = draw(**{name: read_csv(Path(path)) for name, path in snakemake.input.items()})
    for path in output.values():
        save_figure(figure, path)
