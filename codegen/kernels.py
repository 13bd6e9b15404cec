"""Decorators for the Numba code that runs once per individual.

Kernels never allocate: their callers pass results and scratch in. Without Numba's memory runtime, passing
an array costs no atomic reference count, which would otherwise dominate small loops and serialise threads.
"""

import functools
import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable
from numpy.typing import NDArray

from gpc.codegen import ir

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_IMPORT = re.compile(r"^from (gpc[\w.]*) import", re.MULTILINE)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """An entry point from Python: native, cached on disk, and run without the GIL."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _ImportAwareCache(function)
    return cast(Function, dispatcher)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that kernels call. From Python it is the plain function."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper with many callers, which would take long to compile if each had a copy."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def cold_helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that is neither inlined nor optimised, for branchy code that takes little of the time.

    Left to itself, LLVM inlines such code at every level of calls, and takes half a minute over it.
    """
    return cast(Function, register_jitable(_dbg_optnone=True, **_OPTIONS)(function))


def summing_helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper whose sums may be regrouped into vectors. The grouping depends only on the CPU."""
    return cast(Function, register_jitable(fastmath={"reassoc"}, **_OPTIONS)(function))


def view_helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that returns a view, which is only allowed when it is inlined."""
    return cast(Function, register_jitable(inline="always", _nrt=True)(function))


@helper
def item(array: NDArray[Any], index: int) -> Any:
    """`array[index]`, without the test for a negative index."""
    return array[np.uintp(index)]


@helper
def choose(condition: bool, if_true: int, if_false: int) -> int:
    """Without a branch, for a condition that the CPU could not predict."""
    return if_false ^ ((if_true ^ if_false) & -int(condition))


def cache_folder(function: Callable[..., Any]) -> Path:
    """Where Numba would keep this function's code."""
    return Path(FunctionCache(function).cache_path)


def first_run_compilation() -> AbstractContextManager[None]:
    """For other code that is compiled once and kept: it is then announced and timed like Numba's."""
    return cast(AbstractContextManager[None], event.trigger_event("numba:compile"))


@contextmanager
def on_compile(callback: Callable[[], None]) -> Iterator[None]:
    """Call back whenever Numba starts to compile something that is not in its cache."""
    with event.install_listener("numba:compile", _CompileListener(callback)):
        yield


@contextmanager
def compile_timer() -> Iterator[Callable[[], float]]:
    """Gives a function for the seconds that Numba has spent compiling so far."""
    timer = event.TimingListener()
    with event.install_listener("numba:compile", timer):
        yield lambda: timer.duration if timer.done else 0.0


class _CompileListener(event.Listener):  # type: ignore[misc]
    def __init__(self, callback: Callable[[], None]) -> None:
        self.callback = callback

    def on_start(self, _event: object) -> None:
        self.callback()

    def on_end(self, _event: object) -> None:
        pass


class _ImportAwareCache(FunctionCache):  # type: ignore[misc]
    """Numba notices edits to a kernel's own file only; this also watches the modules that it imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _source_stamp(function.__module__)
        self._cache_file = IndexDataCacheFile(self._cache_path, self._impl.filename_base, stamp)


@functools.cache
def _source_stamp(module: str) -> str:
    source = Path(inspect.getfile(sys.modules[module])).read_text(encoding="utf-8")
    imported = "".join(_source_stamp(name) for name in _IMPORT.findall(source))
    return hashlib.sha256((source + imported).encode()).hexdigest()


helper(ir.program_count)
view_helper(ir.code_of)
view_helper(ir.outputs_of)
