"""The CPU minutes of the paper's fits, from a few of each kind, for this code and the released.

python benchmarks/paper_share.py

It counts data, fits and their stored estimates, but not the start-up of jobs or the other stages.
"""

import json
import sys
import time
from collections import Counter, defaultdict

import pandas as pd
from wide import ROOT, released_code, run

TIMED = 2  # replicates of each cell, and as many again with the bootstrap


def released_blocks():
    from priorbench.study.conditions import make_replicate
    from priorbench.study.plan import plan_blocks
    from priorbench.study.simulation import measure_replicate

    from priorbench.study.config import load_config

    def fit(spec, replicate):
        data = make_replicate(spec["seed"], spec["condition"], spec["design"], replicate)
        return measure_replicate(spec, replicate, data)

    specs = [block.spec for block in plan_blocks(load_config("paper"))[1].values()]
    return fit, [(spec, range(spec["first"], spec["last"] + 1)) for spec in specs]


def blocks():
    from priorbench.study.config.resolve import load_config
    from priorbench.study.stages.simulation.compute import fit_replicate
    from priorbench.study.stages.simulation.plan import plan_blocks

    planned = [(block.spec, block.replicates) for block in plan_blocks(load_config("paper"))]
    return lambda spec, replicate: fit_replicate(spec, replicate)[0], planned


def part_of(name):
    parts = {"eb": "Empirical Bayes", "robust": "Model averaging"}
    parts |= dict.fromkeys(("cv", "forward", "least"), "Classical")
    return parts.get(name.partition("_")[0], "Full Bayes")


def minutes(fit, planned):
    total, compiled = Counter(), set()
    for spec, replicates in planned:
        name, kinds = spec["method"]["name"], defaultdict(list)
        for replicate in replicates:
            kinds[replicate <= (spec.get("bootstrap") or {"replicates": 0})["replicates"]].append(
                replicate
            )
        # A job pays once for compiled code, and for a table of Bayes factors.
        if name not in compiled or name == "robust_average":
            fit(spec, replicates[-1])
            compiled.add(name)
        for alike in kinds.values():
            started = time.process_time()
            assert all(fit(spec, replicate)["status"] != "failed" for replicate in alike[:TIMED])
            total[part_of(name)] += (time.process_time() - started) / TIMED * len(alike) / 60
    return total


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(minutes(*{"released": released_blocks, "now": blocks}[sys.argv[1]]())))
    else:
        with released_code() as released:
            sides = {"released": released, "now": ROOT}
            table = pd.DataFrame({k: json.loads(run(s, __file__, k)) for k, s in sides.items()})
        table.loc["All"] = table.sum()
        print(table.assign(ratio=table["released"] / table["now"]).round(1))
