from pathlib import Path

from job import job

from priorbench.files.csv_text import read_csv
from priorbench.report.page import render_page

with job(snakemake) as output:
    inputs = dict(snakemake.input.items())
    figures = {Path(path).stem: Path(path).read_bytes() for path in inputs.pop("figures", [])}
    tables = {name: read_csv(Path(path)) for name, path in inputs.items()}
    output["page"].write_bytes(render_page(snakemake.params.spec, tables, figures).encode())
