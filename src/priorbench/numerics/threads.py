"""Who gets the cores: chains and blocks of models do, BLAS does not."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from priorbench.core.posterior import check_cores


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def resolve_cores(cores: int | None) -> int:
    check_cores(cores)
    return cores or available_cores()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def workers(cores: int | None) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` over this many threads. BLAS gets one, as its rounding depends on how many it has."""
    count = resolve_cores(cores)
    with _controller().limit(limits=1):
        if count == 1:
            yield map
            return
        pool = ThreadPoolExecutor(count)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)
