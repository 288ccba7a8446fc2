"""Loading and calling a user's own code. A reference is FILE.py:NAME, or else MODULE:NAME."""

import errno
import importlib.util
import inspect
import random
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from priorbench.core.arrays import Floats
from priorbench.core.errors import ContractError, OwnCodeError, unknown
from priorbench.files.digests import value_digest

_OF_THE_MACHINE = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENOMEM, errno.ESTALE)


def file_of(reference: str) -> str | None:
    source = reference.rpartition(":")[0]
    return source if source.endswith(".py") else None


@contextmanager
def running(reference: str, home: Path, seed: int = 0) -> Iterator[None]:
    """Own code runs among its files, and with the global generators seeded in case it uses them."""
    home = home.absolute()
    beside = (home / file).parent if (file := file_of(reference)) else None
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    path = sys.path.copy()
    sys.path[:0] = [str(beside), str(home)] if beside else []
    np.random.seed(seed % 2**32)  # noqa: NPY002
    random.seed(seed)
    try:
        with chdir(home if beside else "."), redirect_stdout(sys.stderr):
            yield
    except (ContractError, OwnCodeError):
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if beside and Path(frame.filename).is_relative_to(beside)]
        place = f" on line {own[-1].lineno} of {Path(own[-1].filename).name}" if own else ""
        text = str(error).replace(f"{home}/", "")
        failure = OwnCodeError(f"{reference} failed{place}: {type(error).__name__}: {text}")
        # A file that the code cannot find is its own fault, where a full disk is not.
        blameless = not isinstance(error, OSError) or error.errno in _OF_THE_MACHINE
        raise failure from (error if blameless else None)
    finally:
        sys.dont_write_bytecode, sys.path[:] = usual, path


def own_definition(reference: str, home: Path) -> Any:
    source, _, name = reference.rpartition(":")
    if not source:
        raise ContractError(f"Write FILE.py:NAME or MODULE:NAME, not {reference!r}.")
    module = _module(reference, home.absolute())
    if not callable(found := getattr(module, name, None)):
        known = (key for key, value in vars(module).items() if callable(value))
        raise ContractError(str(unknown(f"name in {source}", name, known)))
    return found


def _module(reference: str, home: Path) -> Any:
    source = reference.rpartition(":")[0]
    name = f"own_{value_digest([source, str(home)])}" if file_of(reference) else source
    if name not in sys.modules:
        with running(reference, home):
            if not file_of(reference):
                return importlib.import_module(source)
            importlib.invalidate_caches()
            spec: Any = importlib.util.spec_from_file_location(name, home / source)
            # Dataclasses look their module up while it loads.
            sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
    return sys.modules[name]


_signature = cache(inspect.signature)


def call_own(
    reference: str,
    home: Path,
    given: Mapping[str, Any],
    options: Mapping[str, Any] | None = None,
    offered: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Any:
    """`given` goes by position, `options` by name, and `offered` by name to those that ask."""
    function: Callable[..., Any] = own_definition(reference, home)
    signature = _signature(function)
    named = {key: value for key, value in (offered or {}).items() if key in signature.parameters}
    named |= options or {}
    try:
        signature.bind(*given.values(), **named)
    except TypeError as error:
        wanted = ", ".join([*given, *(f"{key}=…" for key in named)])
        raise ContractError(f"{reference} is called with ({wanted}), but: {error}.") from None
    with running(reference, home, seed):
        return function(*given.values(), **named)


def numbers(value: Any, what: str) -> Floats:
    """What own code gave, as an array of ours."""
    try:
        found = np.asarray(value)
        if value is not None and found.dtype.kind in "biufO":
            return np.array(found, float, order="C")
    except (TypeError, ValueError):
        pass
    raise ContractError(f"{what} must be numbers, not {' '.join(repr(value).split())[:60]}.")
