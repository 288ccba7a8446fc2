"""The CPU time of whole studies, in this tree and in another checkout of priorbench.

    python benchmarks/studies.py OTHER_CHECKOUT

The two trees run side by side on one core each, so under the same load. `quick` starts with empty
caches, as in a first `make`. The second study is the other tree's `sparsity`, with a fifth of the
replicates; it runs after a smaller copy has compiled what it needs.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from priorbench.study.config.locations import ROOT
from priorbench.study.config.yaml_file import as_yaml, read_yaml


def thinned(part, factor, is_count=False):
    """With every number of replicates divided by the factor."""
    if isinstance(part, dict):
        return {k: thinned(v, factor, is_count or k == "replicates") for k, v in part.items()}
    if isinstance(part, list):
        return [thinned(value, factor) for value in part]
    return max(part // factor, 1) if is_count else part


def cpu_seconds(trees, study, scratch):
    """Of each tree, with all the processes that it starts."""
    runs = []
    for number, tree in enumerate(trees):
        cache, out = scratch / f"cache-{number}", scratch / f"{Path(study).stem}-{number}"
        settings = {"PYTHONPATH": str(tree / "src"), "PRIORBENCH_CACHE_DIR": str(cache)}
        words = [sys.executable, "-m", "priorbench", "run", study, "--out", out, "--cores", "1"]
        runs.append(subprocess.Popen(words, env=os.environ | settings, stderr=subprocess.DEVNULL))
    seconds = []
    for run in runs:
        _, status, usage = os.wait4(run.pid, 0)
        if status:
            sys.exit(f"{study} failed.")
        seconds.append(usage.ru_utime + usage.ru_stime)
    return seconds


def main(other):
    sparsity = read_yaml(other / "workflow/studies/sparsity.yaml")
    warm_up = thinned(sparsity, 100)
    for condition in warm_up["simulation"]["conditions"].values():
        condition["vary"] = {
            key: dict([next(iter(levels.items()))]) if isinstance(levels, dict) else levels[:1]
            for key, levels in condition["vary"].items()
        }
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "warm-up.yaml").write_text(as_yaml(warm_up), "utf-8")
        (scratch / "fifth.yaml").write_text(as_yaml(thinned(sparsity, 5)), "utf-8")
        for study in ("quick", scratch / "warm-up.yaml", scratch / "fifth.yaml"):
            ours, theirs = cpu_seconds([ROOT, other], study, scratch)
            print(f"{Path(study).stem}: {ours:.0f} s against {theirs:.0f}, or {ours / theirs:.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
