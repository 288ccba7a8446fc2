"""The software and processor that results were computed with, naming no user, host or path."""

import platform
from functools import cache
from importlib.metadata import version
from typing import Any

from priorbench.files.digests import value_digest
from priorbench.numerics.compile_cache import numba_settings

_NUMERICAL: tuple[str, ...] = ("numpy", "scipy", "numba", "llvmlite", "pymc", "pytensor", "nutpie")
_NUMERICAL += ("scikit-learn",)
_OTHER = ("priorbench", "pandas", "pyarrow", "matplotlib", "arviz", "snakemake")


@cache
def describe_environment() -> dict[str, Any]:
    import llvmlite.binding
    import numpy
    from threadpoolctl import threadpool_info

    blas = numpy.show_config(mode="dicts")["Build Dependencies"]["blas"]
    kernels = {
        str(pool.get("architecture")) for pool in threadpool_info() if "architecture" in pool
    }
    description: dict[str, Any] = {
        "python": platform.python_version(),
        "system": " ".join([platform.system(), platform.machine(), *platform.libc_ver()]).strip(),
        "cpu": llvmlite.binding.get_host_cpu_name(),
        "cpu_features": value_digest(llvmlite.binding.get_host_cpu_features().flatten()),
        "numba": numba_settings(),
        "blas": " ".join([blas["name"], blas.get("version", ""), *sorted(kernels)]),
        "packages": {name: version(name) for name in _NUMERICAL},
    }
    # Two environments with one id give identical fits.
    description["id"] = f"env-{value_digest(description)[:8]}"
    description["packages"] |= {name: version(name) for name in _OTHER}
    return description
