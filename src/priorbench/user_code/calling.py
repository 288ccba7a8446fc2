"""Loading and calling a user's own code. A reference is FILE.py:NAME, or else MODULE:NAME.

All of this belongs inside `process.in_own_process`, as it leaves the user's modules loaded.
"""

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
from priorbench.user_code.usage import watching
from priorbench.user_code.workspace import workspace_of

_OF_THE_MACHINE = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENOMEM, errno.ESTALE)
_modules: dict[tuple[str, Path], Any] = {}  # by file or name, and home


def file_of(reference: str) -> str | None:
    source = reference.rpartition(":")[0]
    return source if source.endswith(".py") else None


@contextmanager
def running(reference: str, home: Path, seed: int = 0) -> Iterator[None]:
    """Own code runs among its files, and with the global generators seeded in case it uses them."""
    home = home.absolute()
    workspace, file = workspace_of(home), file_of(reference)
    for folder in [workspace, (workspace / file).parent] if file else []:
        if str(folder) not in sys.path:
            sys.path.insert(0, str(folder))
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    np.random.seed(seed % 2**32)  # noqa: NPY002
    random.seed(seed)
    try:
        with chdir(workspace), redirect_stdout(sys.stderr), watching(reference, home):
            yield
    except (ContractError, OwnCodeError):
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(workspace)]
        place = f" on line {own[-1].lineno} of {Path(own[-1].filename).name}" if own else ""
        text = str(error).replace(f"{workspace}/", "")
        failure = OwnCodeError(f"{reference} failed{place}: {type(error).__name__}: {text}")
        # A file that the code cannot find is its own fault, where a full disk is not.
        if isinstance(error, OSError) and error.errno not in _OF_THE_MACHINE:
            raise failure from None
        raise failure from error
    finally:
        sys.dont_write_bytecode = usual


def check_definition(reference: str, home: Path) -> None:
    """Load it, and hand nothing back: the user's objects stay in their process."""
    own_definition(reference, home)


def own_definition(reference: str, home: Path) -> Any:
    source, _, name = reference.rpartition(":")
    if not source:
        raise ContractError(f"Write FILE.py:NAME or MODULE:NAME, not {reference!r}.")
    module = _module(reference, home.absolute())
    if not callable(found := getattr(module, name, None)):
        known = (key for key, value in vars(module).items() if callable(value))
        kind = "function" if file_of(reference) else "name"
        raise ContractError(str(unknown(f"{kind} in {source}", name, known)))
    return found


def _module(reference: str, home: Path) -> Any:
    key = reference.rpartition(":")[0], home
    if key not in _modules:
        _modules[key] = _load(reference, home)
    return _modules[key]


def _load(reference: str, home: Path) -> Any:
    source, workspace = reference.rpartition(":")[0], workspace_of(home)
    with running(reference, home):
        if not file_of(reference):
            # Unlike import_module, this is noted even if the module is loaded already.
            __import__(source)
            return sys.modules[source]
        importlib.invalidate_caches()
        name = f"own_{value_digest(source)}"
        spec: Any = importlib.util.spec_from_file_location(name, workspace / source)
        # Dataclasses look their module up while it loads.
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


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
