"""How kernels are compiled and cached.

Numba's cache watches only a function's own file. Here the cache folder is named after the digest
of its module and all that this imports, so an edit to a shared kernel recompiles its callers.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from priorbench.files.code_digest import code_digest
from priorbench.numerics.compile_cache import folder_for, sealed_files, turn_to_compile
from priorbench.numerics.link_only import LinkOnly

Function = TypeVar("Function", bound=Callable[..., Any])

# Infinities and NaN keep their meaning: the samplers rely on them to reject proposals.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}
# Counting references to arrays costs more than the arithmetic of a small model.
_NO_ALLOCATION: dict[str, Any] = {**_OPTIONS, "_nrt": False}
_INTERNAL: dict[str, Any] = {
    **_NO_ALLOCATION,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": LinkOnly,
}
_helpers: dict[Any, Any] = {}


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, into each compiled function that calls it."""
    return cast(Function, numba.njit(forceinline=True, **_INTERNAL)(function))


def large_kernel(function: Function) -> Function:
    """A kernel that stays a call, as copying it into its callers would only slow compiling."""
    # Left unset, it is inherited from the first caller, and rounding depends on which that was.
    return cast(Function, numba.njit(forceinline=False, **_INTERNAL)(function))


def entry_point(function: Function) -> Function:
    """Compile and cache a function that Python calls, on any thread, with one set of types."""
    dispatcher = _cached(numba.njit(cache=True, nogil=True, **_OPTIONS), function)
    dispatcher.compile = partial(_in_turn, function, dispatcher.compile)
    return cast(Function, dispatcher)


def callback(signature: Any) -> Callable[[Callable[..., Any]], Callable[[], Any]]:
    """For a function that an entry point receives as an argument. It becomes a function of no
    arguments that compiles it, or takes it from the cache, on first use.

    The entry point sees only the signature, so it is compiled once for all callbacks.
    """
    compiler = numba.cfunc(signature, cache=True, **_NO_ALLOCATION)
    return lambda function: cache(lambda: _in_turn(function, _cached, compiler, function))


def _folder_of(function: Callable[..., Any]) -> Path:
    return folder_for("kernels", code_digest([function.__module__]))


def _in_turn(function: Callable[..., Any], compile_it: Callable[..., Any], *arguments: Any) -> Any:
    # Numba's lock is taken first by every thread, so that none waits for another that waits for it.
    lock_file = _folder_of(function) / f"{function.__name__}.lock"
    with global_compiler_lock, turn_to_compile(lock_file), own_helpers():
        return compile_it(*arguments)


@contextmanager
def own_helpers() -> Iterator[None]:
    """Numba compiles a helper, such as that of `x**2`, once in a process, with the floating-point
    rules of its first caller. If that were PyMC or a user's code, our last digits would move."""
    context = cpu_target.target_context
    theirs, context.cached_internal_func = context.cached_internal_func, _helpers
    try:
        yield
    finally:
        context.cached_internal_func = theirs


def _cached(compiler: Callable[[Any], Any], function: Callable[..., Any]) -> Any:
    config: Any = numba.config
    with global_compiler_lock, sealed_files():
        usual, config.CACHE_DIR = config.CACHE_DIR, str(_folder_of(function))
        try:
            return compiler(function)
        finally:
            config.CACHE_DIR = usual
