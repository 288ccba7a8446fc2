"""Where the workflow's files are: beside the package in a wheel, at the root in a clone."""

import re
from pathlib import Path

from priorbench.files.code_digest import PACKAGE

_IN_WHEEL = PACKAGE / "_workflow"
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else PACKAGE.parents[1]
STUDY_DATA = PACKAGE / "study" / "datasets"
BUILT_IN_STUDIES = {
    "quick": ROOT / "config.yaml",
    "paper": ROOT / "workflow/studies/paper.yaml",
    "calibration": ROOT / "workflow/studies/calibration.yaml",
    "smoke": ROOT / "workflow/studies/smoke.yaml",
}


def default_folder(study: str) -> Path:
    folder = Path("results", re.sub(r"[^\w-]+", "_", study))
    # results/paper is the published copy, which only `publish` writes.
    return folder.with_name("paper-run") if folder.name == "paper" else folder
