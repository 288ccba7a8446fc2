from pathlib import Path

import pandas as pd
from job import job

from priorbench.files.csv_text import read_csv, write_csv

with job(snakemake) as output:
    write_csv(pd.concat(read_csv(Path(path)) for path in snakemake.input), output["real_data"])
