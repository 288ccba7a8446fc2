"""The CPU time of two small studies, in this tree and in another checkout of priorbench.

python benchmarks/start_up.py OTHER_CHECKOUT [init] [quick]

Each study is run twice in each tree, into new folders. The first run fills the caches of compiled
code, and the second is timed, with all the processes that it starts.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
STUDIES = ("init", "quick")


def cpu_seconds(tree: Path, folder: str, *words: str) -> float:
    """Of one command of the priorbench in `tree`."""
    environment = os.environ | {"PYTHONPATH": str(tree / "src")}
    # An installed package has its bytecode, so both trees may write theirs.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    before = sum(os.times()[2:4])
    command = [sys.executable, "-m", "priorbench", *words]
    subprocess.run(command, cwd=folder, env=environment, stdout=sys.stderr, check=True)
    return sum(os.times()[2:4]) - before


def warm_seconds(tree: Path, study: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        if study == "init":
            study = "mine.yaml"
            cpu_seconds(tree, folder, "init", study)
        cpu_seconds(tree, folder, "run", study, "--cores", "2", "--out", "first")
        return cpu_seconds(tree, folder, "run", study, "--cores", "2", "--out", "second")


def main(other: Path, studies: list[str]) -> None:
    # Without this check, a wrong path would time the installed package against itself.
    if not (other / "src" / "priorbench").is_dir():
        sys.exit(f"{other} is not a checkout of priorbench.")
    for study in studies:
        ours, theirs = warm_seconds(HERE, study), warm_seconds(other, study)
        print(f"{study}: {ours:.1f} CPU seconds, against {theirs:.1f}. Ratio: {ours / theirs:.2f}")


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(STUDIES):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or list(STUDIES))
