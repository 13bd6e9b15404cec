"""The back ends by name, and the fixed rules by which `auto` picks one.

`gpc bench` measures the costs from which the thresholds come.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from gpc.codegen import limits
from gpc.codegen.errors import check_choice

if TYPE_CHECKING:
    from gpc.runtime.backend import Backend

BACKENDS = ("auto", "interpreter", "vm", "jit")

# From here on, a program's own function makes up for its compilation within a few calls.
_JIT_ROWS = 250_000


def for_prediction(name: str, row_count: int, instruction_count: int) -> str:
    """One program on a user's array. The machine would first have to copy the rows into columns."""
    check_choice("backend", name, BACKENDS)
    if name == "jit":
        limits.JIT_INSTRUCTIONS.check(instruction_count)
    if name != "auto":
        return name
    if row_count < _JIT_ROWS:
        return "interpreter"
    return "jit" if instruction_count <= limits.JIT_INSTRUCTIONS.most else "vm"


def for_population(name: str) -> str:
    """Many programs, each run a few times: none would make up for being compiled."""
    check_choice("backend", name, BACKENDS)
    return "vm" if name == "auto" else name


def open_backend(name: str) -> Backend:
    """Each loads only what it needs: the interpreter no LLVM, and `jit` no Numba."""
    if name == "interpreter":
        from gpc.runtime.interpreter import Interpreter

        return Interpreter()
    if name == "jit":
        from gpc.runtime.jit import Jit

        return Jit()
    from gpc.runtime.vm.machine import Machine

    return Machine()
