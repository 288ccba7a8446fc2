"""Where a study's CPU time went, from its jobs' logs.

python benchmarks/overhead.py results/paper-run
"""

import re
import sys
from collections import Counter
from pathlib import Path

logs, seconds = Path(sys.argv[1], "logs"), Counter()
for log in logs.rglob("*.log"):
    text, part = log.read_text(), log.relative_to(logs).parts[0].removesuffix(".log")
    starting, working = map(float, re.search(r"([\d.]+) starting, ([\d.]+) working", text).groups())
    seconds["starting jobs"] += starting
    for method, spent in re.findall(r"for fits/[^/]+/(\w+)-\S+ in ([\d.]+) s", text):
        seconds[method] += float(spent)
        working -= float(spent)
    seconds[part] += working
print(*(f"{value / 60:6.1f}  {part}" for part, value in seconds.most_common()), sep="\n")
print(f"{seconds.total() / 60:6.1f}  CPU minutes in all")
