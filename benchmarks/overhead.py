"""Run a study afresh, and say where its CPU time went. Use a quiet machine and warm caches.

python benchmarks/overhead.py benchmarks/grid.yaml OUT
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

study, out = sys.argv[1:]
if Path(out).exists():
    sys.exit(f"{out} exists; name a new folder.")
subprocess.run([sys.executable, "-m", "priorbench", "run", study, "--out", out], check=True)
total, work, other = sum(os.times()[2:4]), Counter(), Counter()
for log in Path(out, "logs").rglob("*.log"):
    text, part = log.read_text(), log.relative_to(out).parts[1].removesuffix(".log")
    starting, working = map(float, re.search(r"([\d.]+) starting, ([\d.]+) working", text).groups())
    own = Counter()
    for method, spent in re.findall(r"for fits/[^/]+/(\w+)-\S+ in ([\d.]+) s", text):
        own[f"fitting {method}"] += float(spent)
    own["measuring"] = sum(map(float, re.findall(r"Measured \S+ in ([\d.]+) s", text)))
    work.update(own)
    other.update({"starting jobs": starting, part: working - own.total()})
other["Snakemake and planning"] = total - work.total() - other.total()
print(*(f"{value:8.1f}  {part}" for part, value in (work + other).most_common()), sep="\n")
print(f"{total:8.1f}  CPU seconds, {other.total() / total:.0%} outside fitting and measuring")
