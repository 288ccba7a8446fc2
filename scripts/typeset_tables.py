from pathlib import Path

from job import job

from priorbench.files.csv_text import read_csv
from priorbench.report.latex import to_latex
from priorbench.report.tables import present
from priorbench.study.outputs import caption

with job(snakemake) as output:
    tables = {name: read_csv(Path(path)) for name, path in snakemake.input.items()}
    for name, path in output.items():
        path.write_bytes(to_latex(present(name, tables), name, caption("tables", name)).encode())
