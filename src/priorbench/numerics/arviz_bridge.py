"""The one place that calls ArviZ, whose versions 0 and 1 differ in most names."""

import os
import tempfile
import warnings
from typing import Any
from unittest import mock

import matplotlib.font_manager  # noqa: F401  (finds its own cache before that is moved below)

# Importing ArviZ 0 writes to the user's cache. That fails with no home, and jobs race for the file.
with (
    tempfile.TemporaryDirectory() as _scratch,
    mock.patch.dict(os.environ, XDG_CACHE_HOME=_scratch),
    warnings.catch_warnings(action="ignore"),
):
    import arviz


def from_groups(groups: dict[str, dict[str, Any]], **labels: Any) -> Any:
    """An InferenceData under ArviZ 0, and a DataTree under ArviZ 1."""
    if arviz.__version__.startswith("0."):
        arguments: dict[str, Any] = groups | labels
        return arviz.from_dict(**arguments)
    return arviz.from_dict(groups, **labels)
