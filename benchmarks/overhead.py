"""Where the full study's CPU time went, and how much of full Bayes was not sampling.

    python benchmarks/overhead.py results/paper-run

The total comes from the jobs' logs. The share of a fit that is sampling comes from redoing a few.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path
from unittest import mock

from priorbench.data.scenarios import load_replicates
from priorbench.inference.gibbs.sampler import Run
from priorbench.methods.kinds import kind_of
from priorbench.study.config.resolve import load_config
from priorbench.study.stages.simulation.compute import measure_replicate
from priorbench.study.stages.simulation.plan import plan_blocks

SAMPLE = 8
folder, extend, sampling = Path(sys.argv[1]), Run.extend, []


def timed_extend(*arguments):
    started = time.process_time()
    extend(*arguments)
    sampling.append(time.process_time() - started)


def logged(path):
    """The job's start-up time and its working time."""
    log = (folder / "logs" / path).with_suffix(".log").read_text()
    return [
        float(seconds)
        for seconds in re.search(r"([\d.]+) starting, ([\d.]+) working", log).groups()
    ]


data_blocks, fit_blocks = plan_blocks(
    load_config(max(folder.glob(".snakemake/configs/*"), key=lambda p: p.stat().st_mtime))
)
total, in_sampling = sum(sum(logged(path)) for path in data_blocks), 0.0
for block in fit_blocks.values():
    if not block.spec["condition"].isdigit() or kind_of(block.spec["method"]) != "full":
        continue
    data = load_replicates(folder / block.data_path)[: SAMPLE + 1]
    measure_replicate(block.spec, 1, data[0])  # loads the compiled code
    sampling.clear()
    with mock.patch.object(Run, "extend", timed_extend):
        started = time.process_time()
        for number, replicate in enumerate(data[1:], 2):
            measure_replicate(block.spec, number, replicate)
        share = sum(sampling) / (time.process_time() - started)
    starting, working = logged(block.path)
    # Loading compiled code falls in the working time, and takes about as long as starting.
    total, in_sampling = (
        total + starting + working,
        in_sampling + share * max(working - starting, 0),
    )
print(f"Full Bayes in the six conditions: {total / 60:.1f} CPU minutes", end=", ")
print(f"of which {1 - in_sampling / total:.0%} were not sampling")

minutes = Counter()
for log in (folder / "logs").rglob("*.log"):
    path = log.relative_to(folder / "logs")
    if path.parts[0] != "fits":
        minutes[path.parts[0]] += sum(logged(path)) / 60
for block in fit_blocks.values():
    part = (
        kind_of(block.spec["method"]) if block.spec["condition"].isdigit() else "other conditions"
    )
    minutes[part] += sum(logged(block.path)) / 60
print(*(f"{value:6.1f}  {part}" for part, value in minutes.most_common()), sep="\n")
print(f"{minutes.total():6.1f}  CPU minutes in all")
