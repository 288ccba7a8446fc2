import gc
import os
import sys

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

# Snakemake gives a job one BLAS thread, and the rounding of a forked job must match. The variable
# comes too late for NumPy, which a plugin of pytest has loaded by now.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
threadpool_limits(1)
# Without bytecode on disk, each new interpreter takes four times as long to import the libraries.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# As in the command: the libraries make a million objects that the collector need not keep visiting.
gc.set_threshold(200_000, 50, 50)
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=8, database=None)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=100)
settings.load_profile("quick")

_PIXELS = pytest.MonkeyPatch()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Rendering is most of the time of a save or a small study. So a quick test builds its figures
    and gets blank files, with their metadata, unless it or its module is marked `renders`."""
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    _PIXELS.undo()
    if any(map(item.get_closest_marker, ("renders", "slow", "page", "slurm"))):
        return
    render = Figure.savefig
    _PIXELS.setattr(ConstrainedLayoutEngine, "execute", lambda *_: None)
    _PIXELS.setattr(
        Figure, "savefig", lambda _, *file, **how: render(Figure((0.1, 0.1)), *file, **how)
    )
