"""Time `priorbench try` on a cheap method, beside importing NumPy, pandas, SciPy and Numba.

python benchmarks/try_loop.py [REPEATS]

The study is the one that `init` writes, with its own method alone: 7 cells of 20 replicates.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

PRIORBENCH = [sys.executable, "-m", "priorbench"]
IMPORTS = [sys.executable, "-c", "import numpy, pandas, scipy, numba"]
TRY = [*PRIORBENCH, "try", "study.yaml", "--method", "threshold"]


def seconds(command: list[str], folder: str) -> dict[str, float]:
    clock, cpu = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return {"clock": time.perf_counter() - clock, "CPU": sum(os.times()[2:4]) - cpu}


# `priorbench` sets this for itself, and idle threads would count against the imports.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
repeats = int(sys.argv[1]) if sys.argv[1:] else 5
with tempfile.TemporaryDirectory() as scratch:
    seconds([*PRIORBENCH, "init"], scratch)
    seconds(TRY, scratch)  # fills the caches
    rounds = [(seconds(IMPORTS, scratch), seconds(TRY, scratch)) for _ in range(repeats)]
for kind in ("clock", "CPU"):
    imports = statistics.median(first[kind] for first, _ in rounds)
    tried = statistics.median(second[kind] for _, second in rounds)
    print(f"{kind}: imports {imports:.2f} s, try {tried:.2f} s, ratio {tried / imports:.2f}")
