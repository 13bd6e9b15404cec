"""Decorators for the Numba code that runs once per individual.

Kernels never allocate: their callers pass results and scratch in. Without Numba's memory runtime, passing
an array costs no atomic reference count, which would otherwise dominate small loops and serialise threads.
"""

import functools
import hashlib
import inspect
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import event, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.extending import register_jitable
from numpy.typing import NDArray

from gpc.codegen import ir
from gpc.codegen.store import Store

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_IMPORT = re.compile(r"^from (gpc[\w.]*) import", re.MULTILINE)
_COMPILING, _GENERATING = "numba:compile", "gpc:generate"


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """An entry point from Python: native, cached on disk, and run without the GIL."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    dispatcher._cache = _KernelCache(function)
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


def brief_compilation() -> AbstractContextManager[None]:
    """For other code that is compiled once and kept: it is timed like a kernel, but not announced."""
    return cast(AbstractContextManager[None], event.trigger_event(_GENERATING))


@contextmanager
def on_compile(callback: Callable[[bool], None]) -> Iterator[None]:
    """Call back when the first kernel starts to compile, with whether the cache will be able to keep it."""
    with event.install_listener(_COMPILING, _FirstKernelListener(callback)):
        yield


@contextmanager
def compile_timer() -> Iterator[Callable[[], float]]:
    """Gives a function for the seconds that have been spent compiling so far."""
    timer = event.TimingListener()
    with event.install_listener(_COMPILING, timer), event.install_listener(_GENERATING, timer):
        yield lambda: timer.duration if timer.done else 0.0


class _FirstKernelListener(event.Listener):  # type: ignore[misc]
    def __init__(self, callback: Callable[[bool], None]) -> None:
        self._callback, self._has_called = callback, False

    def on_start(self, start: Any) -> None:
        """Numba holds its lock here, so threads come one at a time."""
        cache = start.data["dispatcher"]._cache
        if isinstance(cache, _KernelCache) and not self._has_called:
            self._has_called = True
            self._callback(cache.store.is_writable())

    def on_end(self, _end: object) -> None:
        pass


class _KernelCache(NullCache):  # type: ignore[misc]
    """Numba's own would run damaged code, fail on a full disk, and miss edits to an imported module."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.store = Store(function, _source_stamp(function.__module__))
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        content = self.store.load(self._key(signature, context.codegen()))
        return content and CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses hold only in this process
            self.store.save(self._key(signature, compiled.codegen), serialize.dumps(compiled._reduce()))

    def _key(self, signature: Any, codegen: Any) -> object:
        cells = [serialize.dumps(cell.cell_contents) for cell in self._function.__closure__ or ()]
        return (
            self._function.__qualname__,
            cells,
            [_spelled(each) for each in signature],
            codegen.magic_tuple(),
        )


def _spelled(kind: Any) -> object:
    """The name of a named tuple's type leaves out its module and its fields."""
    if isinstance(kind, numba.types.BaseNamedTuple):
        return kind.instance_class, kind.fields, [_spelled(member) for member in kind]
    return str(kind)


@functools.cache
def _source_stamp(module: str) -> str:
    source = Path(inspect.getfile(sys.modules[module])).read_text(encoding="utf-8")
    imported = "".join(_source_stamp(name) for name in _IMPORT.findall(source))
    return hashlib.sha256((source + imported).encode()).hexdigest()


helper(ir.program_count)
view_helper(ir.code_of)
view_helper(ir.outputs_of)
