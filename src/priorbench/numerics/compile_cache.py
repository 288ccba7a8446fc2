"""Where compiled code is kept, and the checksums that keep damaged code from being run."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from priorbench.files.cache_folder import cache_folder
from priorbench.files.digests import value_digest

# These change the machine code that Numba writes, and so the last digits of a fit.
_NUMBA_SETTINGS = (
    *("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX", "NUMBA_OPT"),
    *("NUMBA_LOOP_VECTORIZE", "NUMBA_SLP_VECTORIZE", "NUMBA_BOUNDSCHECK"),
    "NUMBA_DISABLE_INTEL_SVML",
)
_LONGEST_WAIT = 600  # seconds
_SEAL_BYTES = hashlib.sha256().digest_size


def numba_settings() -> dict[str, str]:
    return {name: os.environ[name] for name in _NUMBA_SETTINGS if name in os.environ}


def folder_for(kind: str, *key: object) -> Path:
    import llvmlite.binding
    import numba

    # Nodes with different processors would race for the entries of one shared index.
    processor = llvmlite.binding.get_host_cpu_features().flatten()
    compiler = [numba.__version__, numba_settings(), processor]
    return cache_folder() / kind / value_digest([*key, *compiler])


@contextmanager
def turn_to_compile(lock_file: Path) -> Iterator[None]:
    """One process compiles a function, while the others wait and then find it in the cache."""
    import filelock

    with ExitStack() as turn:
        # Where no lock is to be had, the only harm is that the work is done twice.
        with suppress(OSError, NotImplementedError):
            lock_file.parent.mkdir(parents=True, exist_ok=True)
            turn.enter_context(filelock.FileLock(lock_file, _LONGEST_WAIT, is_singleton=True))
        yield


def _is_sealed(path: str) -> bool:
    try:
        content = Path(path).read_bytes()
    except OSError:
        return False
    return hashlib.sha256(content[:-_SEAL_BYTES]).digest() == content[-_SEAL_BYTES:]


@contextmanager
def sealed_files() -> Iterator[None]:
    """Numba's caches that are opened in here end each file with its checksum.

    A file without the right one counts as absent, so its function is compiled and saved again.
    """
    from numba.core import caching

    class SealedFiles(caching.IndexDataCacheFile):
        def save(self, key: Any, data: Any) -> None:
            # A full disk costs only the next start.
            with suppress(OSError):
                super().save(key, data)

        def _load_index(self) -> Any:
            return super()._load_index() if _is_sealed(self._index_path) else {}

        def _load_data(self, name: str) -> Any:
            return super()._load_data(name) if _is_sealed(self._data_path(name)) else None

        @contextmanager
        def _open_for_write(self, filepath: str) -> Iterator[Any]:
            with super()._open_for_write(filepath) as stream:
                yield stream
                stream.flush()
                stream.write(hashlib.sha256(Path(stream.name).read_bytes()).digest())

    usual, caching.IndexDataCacheFile = caching.IndexDataCacheFile, SealedFiles  # type: ignore[misc]
    try:
        yield
    finally:
        caching.IndexDataCacheFile = usual  # type: ignore[misc]
