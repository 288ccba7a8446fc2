"""Compile a kernel only as far as the entry points that call it need.

Numba optimises every function, with all that it calls, and turns it into machine code. A kernel is
never run by itself: it is linked into an entry point, where all of that is done again. Leaving it
to the entry point saves a third of the time to compile. This leans on Numba's private interfaces,
which is why pyproject.toml bounds its version.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _WithoutMachineCode:
    """The code generator, for a function that has no address to be given its environment at."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _Library(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class LinkOnly(Compiler):
    """For `numba.njit(pipeline_class=...)`."""

    def __init__(self, typing: Any, target: Any, _library: Any, *others: Any) -> None:
        library = _Library(_WithoutMachineCode(target.codegen()), "kernel")
        super().__init__(typing, target, library, *others)
