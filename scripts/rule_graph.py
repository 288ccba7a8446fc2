"""Print the rule graph for docs/workflow.md, as Snakemake gives it for the quick study."""

import re
import subprocess
import sys
import tempfile

from priorbench import SNAKEFILE

with tempfile.TemporaryDirectory() as folder:
    words = ["--snakefile", SNAKEFILE, "--directory", folder, "--rulegraph", "dot"]
    dot = subprocess.check_output([sys.executable, "-m", "snakemake", *words], text=True)
names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
edges = sorted((names[first], names[then]) for first, then in re.findall(r"(\d+) -> (\d+)", dot))
# These two take every result, and would hide the rest.
shown = [edge for edge in edges if edge[1] not in ("all", "write_manifest")]
print("flowchart LR")
for first, then in [
    *shown,
    ("typeset_tables", "write_manifest"),
    ("write_report", "write_manifest"),
]:
    print(f"  {first} --> {then}")
