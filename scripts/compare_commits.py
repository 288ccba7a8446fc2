"""Say whether two commits give the same seeded results on this machine.

    python scripts/compare_commits.py OLD [NEW] [--only PATTERN]

NEW is the working tree unless it is named. Each side runs seeded_results.py with its own source and
this environment's packages. The exit status is 1 if any result moved by more than rounding.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).parents[1]
CASES = Path(__file__).with_name("seeded_results.py")
# Of a result's largest number. Adding the same terms in another order stays far below this.
ROUNDING = 1e-9


def source_of(commit: str | None, scratch: Path) -> Path:
    if commit is None:
        return ROOT / "src"
    archive = ["git", "-C", str(ROOT), "archive", commit, "--", ".", ":!results", ":!tests"]
    files = subprocess.run(archive, check=True, stdout=subprocess.PIPE).stdout
    subprocess.run(["tar", "-x", "-C", str(scratch)], input=files, check=True)
    return scratch / "src"


def results_of(commit: str | None, pattern: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        environment = os.environ | {"PYTHONPATH": str(source_of(commit, scratch))}
        command = [sys.executable, str(CASES), str(scratch / "results.npz"), pattern]
        subprocess.run(command, check=True, env=environment, cwd=scratch)
        with np.load(scratch / "results.npz") as results:
            return dict(results)


def verdict(old: Any, new: Any) -> str:
    if old is None or new is None or old.shape != new.shape:
        return "moved"
    is_text = "U" in (old.dtype.kind, new.dtype.kind)
    if np.array_equal(old, new, equal_nan=not is_text):
        return "identical"
    if is_text:
        return "moved"
    largest = np.abs(old[np.isfinite(old)]).max(initial=0.0)
    is_close = np.allclose(old, new, rtol=0, atol=ROUNDING * largest, equal_nan=True)
    return "equal but for rounding" if is_close else "moved"


def report(old: Mapping[str, Any], new: Mapping[str, Any]) -> int:
    """Print each result that is not identical, and the counts. Returns the exit status."""
    verdicts = {name: verdict(old.get(name), new.get(name)) for name in {**old, **new}}
    for name, found in verdicts.items():
        if found != "identical":
            print(f"{found}: {name}")
    for found in ("identical", "equal but for rounding", "moved"):
        print(f"{list(verdicts.values()).count(found)} {found}")
    return int("moved" in verdicts.values() or not verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("old")
    parser.add_argument("new", nargs="?")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    given = parser.parse_args()
    sys.exit(report(results_of(given.old, given.only), results_of(given.new, given.only)))
