"""Running one program on a user's array."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import Programs
from gpc.runtime import interpreter
from gpc.runtime.backend import TILE_ROWS
from gpc.runtime.choice import for_prediction
from gpc.runtime.dataset import BLOCK_ROWS, Columns

Predictor = Callable[[NDArray[Any]], NDArray[Any]]


def predict(program: Programs, rows: NDArray[Any], form: FloatFormat, backend: str) -> NDArray[Any]:
    """A line for each output. The rows are float32 or float64, in any memory order."""
    return _PREDICTORS[for_prediction(backend, len(rows), len(program.code))](program, rows, form)


def compile_predictor(program: Programs, form: FloatFormat, backend: str) -> Predictor:
    """Compile afresh, now, all that C-ordered rows of this format need; for timing the two apart."""
    from gpc.runtime import jit
    from gpc.runtime.vm import machine

    if backend == "jit":
        jit.forget_compiled()
    elif backend == "vm":
        machine.forget_compiled()
    predict(program, np.zeros((2, program.code["column"].max() + 1), form.dtype), form, backend)
    return lambda rows: predict(program, rows, form, backend)


def _by_machine(program: Programs, rows: NDArray[Any], form: FloatFormat) -> NDArray[Any]:
    from gpc.runtime.vm.machine import Machine

    machine, results = Machine(), np.empty((len(program.outputs), len(rows)), form.dtype)
    for first in range(0, len(rows), TILE_ROWS):
        tile = Columns(rows[first : first + TILE_ROWS], form)
        results[:, first : first + TILE_ROWS] = machine.values(program, tile)[:, : tile.row_count]
    return results


def _by_jit(program: Programs, rows: NDArray[Any], form: FloatFormat) -> NDArray[Any]:
    from gpc.runtime.jit import Jit, Layout, run_on_rows

    function = Jit().compile(program, None, form, Layout.of(rows))
    results = np.empty((len(program.outputs), len(rows)), form.dtype)
    whole = len(rows) - len(rows) % BLOCK_ROWS
    if whole:
        run_on_rows(function, program, rows[:whole], results)
    if whole < len(rows):
        block = np.zeros((BLOCK_ROWS, rows.shape[1]), rows.dtype, order="F")  # suits either layout
        block[: len(rows) - whole] = rows[whole:]
        rest = np.empty((len(results), BLOCK_ROWS), form.dtype)
        run_on_rows(function, program, block, rest)
        results[:, whole:] = rest[:, : len(rows) - whole]
    return results


_PREDICTORS = {"interpreter": interpreter.evaluate, "vm": _by_machine, "jit": _by_jit}
