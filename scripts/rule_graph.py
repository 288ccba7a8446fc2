"""Print the rule graph for docs/workflow.md, as Snakemake gives it for a study with every rule."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from priorbench import SNAKEFILE
from priorbench.study.config.locations import BUILT_IN_STUDIES
from priorbench.study.config.yaml_file import read_yaml

# The quick study, less its table, with cells that grow and a figure of the user's own.
config = read_yaml(BUILT_IN_STUDIES["quick"])
del config["simulation"]["conditions"]["diabetes"]
config["simulation"]["max_replicates"] = 100
config["report"]["figures"] = ["paired", {"function": "mine.py:draw"}]
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "mine.py").write_text("def draw(study): ...\n")
    Path(folder, "study.yaml").write_text(json.dumps(config))
    words = ["--snakefile", SNAKEFILE, "--configfile", "study.yaml", "--rulegraph", "dot"]
    command = [sys.executable, "-m", "snakemake", *words]
    dot = subprocess.check_output(command, cwd=folder, text=True)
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
