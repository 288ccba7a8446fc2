"""Where the workflow's files are: beside the package in a wheel, at the root in a clone."""

from pathlib import Path

from priorbench.files.code_digest import PACKAGE

_IN_WHEEL = PACKAGE / "_workflow"
ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else PACKAGE.parents[1]
SNAKEFILE = str(ROOT / "Snakefile")
STUDIES = ROOT / "workflow" / "studies"
STUDY_DATA = STUDIES / "data"
OWN = Path("own")  # where a study's folder keeps the user's files
_WITH_A_QUICK_VERSION = ("noise", "sparsity", "real", "effects")
BUILT_IN_STUDIES = {
    "quick": ROOT / "config.yaml",
    **{name: STUDIES / f"{name}.yaml" for name in ("paper", *_WITH_A_QUICK_VERSION)},
    **{f"{name}-quick": STUDIES / f"{name}-quick.yaml" for name in _WITH_A_QUICK_VERSION},
    **{name: STUDIES / f"{name}.yaml" for name in ("calibration", "smoke")},
}
