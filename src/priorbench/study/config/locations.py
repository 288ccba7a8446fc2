"""Where the workflow's files are: beside the package in a wheel, at the root in a clone."""

from pathlib import Path

from priorbench.files.code_digest import PACKAGE

_IN_WHEEL = PACKAGE / "_workflow"
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else PACKAGE.parents[1]
SNAKEFILE = str(ROOT / "Snakefile")
STUDIES = ROOT / "workflow" / "studies"
STUDY_DATA = STUDIES / "data"
OWN = Path("own")  # where a study's folder keeps the user's files
BUILT_IN_STUDIES = {
    "quick": ROOT / "config.yaml",
    **{
        name: STUDIES / f"{name}.yaml"
        for name in ("paper", "noise", "real", "noise-quick", "real-quick", "calibration", "smoke")
    },
}
