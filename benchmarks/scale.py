"""CPU time and peak memory of each step of a study of very many cheap fits.

python benchmarks/scale.py OUT FITS

The study has two methods and 500 replicates in each cell, and as many cells as make up the FITS.
"""

import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import yaml

REPLICATES, METHODS = 500, ["least_squares", "forward_bic"]


def config_of(fits):
    cells = fits // (REPLICATES * len(METHODS))
    grid = {"n_train": 20, "n_test": 10, "beta": [1, 0, 0.5]}
    grid["vary"] = {"sigma": [1 + cell / 100 for cell in range(cells // 10)]}
    grid["vary"]["intercept"] = list(range(10))
    simulation = {"replicates": REPLICATES, "methods": METHODS, "conditions": {"grid": grid}}
    return {"version": 2, "name": "scale", "seed": 1, "simulation": simulation}


def watch(process, peaks):
    """The most memory that each rule's jobs, and Snakemake itself, have been seen to hold."""
    while process.returncode is None:
        try:
            for member in [parent := psutil.Process(process.pid), *parent.children(recursive=True)]:
                script = re.search(r"\.(\w+)\.py$", member.cmdline()[-1])
                name = script[1] if script else "snakemake"
                peaks[name] = max(peaks.get(name, 0), member.memory_info().rss / 2**20)
        except (psutil.Error, IndexError):
            pass  # a job has just ended
        time.sleep(0.2)


def measure(*words):
    """CPU seconds, the largest process's megabytes, and those of each rule."""
    process, peaks = subprocess.Popen([sys.executable, *map(str, words)], stdout=sys.stderr), {}
    threading.Thread(target=watch, args=(process, peaks), daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{words} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, peaks


def seconds_in(logs):
    found = (re.search(r"([\d.]+) starting, ([\d.]+) working", log.read_text()) for log in logs)
    return sum(float(times[1]) + float(times[2]) for times in found if times)


def show(step, seconds, megabytes, *_):
    print(f"{step:24} {seconds:8.1f} CPU s {megabytes:7.0f} MB", flush=True)


def main(out, fits):
    out.mkdir(parents=True)
    (out / "scale.yaml").write_text(yaml.safe_dump(config_of(fits)))
    study, logs = out / "study", out / "study/logs"
    run = ["-m", "priorbench", "run", out / "scale.yaml", "--out", study]
    show("planning (--dry-run)", *measure(*run, "--dry-run"))
    total, _, peaks = measure(*run)
    show("fit_block", seconds_in(logs.glob("packs/*.log")), peaks["fit_block"])
    for log in sorted(logs.glob("*.log")):
        show(log.stem, seconds_in([log]), peaks.get(log.stem, peaks.get("draw_figures", 0)))
    show("Snakemake", total - seconds_in(logs.rglob("*.log")), peaks["snakemake"])
    show("planning again", *measure(*run, "--dry-run"))
    loading = "import sys, priorbench; priorbench.load_study(sys.argv[1])"
    show("load_study", *measure("-c", loading, study))
    show("verify", *measure("-m", "priorbench", "verify", study))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
