"""Where compiled code is kept between runs."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import platformdirs


def is_usable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@cache
def cache_folder() -> Path:
    """The chosen or usual cache folder; on a node with no usable home, one for this process."""
    chosen = os.environ.get("PRIORBENCH_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    folder = Path(chosen or platformdirs.user_cache_dir("priorbench")).absolute()
    if not is_usable(folder):
        folder = Path(tempfile.mkdtemp(prefix="priorbench-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
