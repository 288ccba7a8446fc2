"""Sending the output of this process, and of its children, elsewhere for a while."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any


@contextmanager
def diverted(stream: IO[Any], descriptors: Sequence[int] = (1, 2)) -> Iterator[None]:
    usual = {descriptor: os.dup(descriptor) for descriptor in descriptors}
    _flush()
    for descriptor in descriptors:
        os.dup2(stream.fileno(), descriptor)
    try:
        yield
    finally:
        _flush()
        for descriptor, copy in usual.items():
            os.dup2(copy, descriptor)
            os.close(copy)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
