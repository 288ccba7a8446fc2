"""Where the workflow's files are: beside the package in a wheel, at the root in a clone."""

from priorbench.files.code_digest import PACKAGE

_IN_WHEEL = PACKAGE / "_workflow"
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else PACKAGE.parents[1]
STUDY_DATA = PACKAGE / "study" / "datasets"
STUDIES = ROOT / "workflow" / "studies"
BUILT_IN_STUDIES = {
    "quick": ROOT / "config.yaml",
    **{
        name: STUDIES / f"{name}.yaml"
        for name in ("paper", "noise", "real", "noise-quick", "real-quick", "calibration", "smoke")
    },
}
