"""Print workflow/envs/priorbench.yaml, which is environment.yml with the lock written out in it.

Snakemake builds from a copy of that file, where relative paths lead nowhere. priorbench itself is
left out: jobs import the copy that planned them, from Snakemake's path.
"""

import yaml

from priorbench.study.config.locations import ROOT

environment = yaml.safe_load((ROOT / "environment.yml").read_bytes())
pins = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
from_conda = [entry for entry in environment["dependencies"] if isinstance(entry, str)]
print("# Written by `make lock`.")
print(
    yaml.safe_dump(environment | {"dependencies": [*from_conda, {"pip": pins}]}, width=200), end=""
)
