"""A routine in NumPy, bit for bit as its C computes it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpc.codegen.floats import FloatFormat
from gpc.codegen.routines.primitives import PRIMITIVES, Numbers
from gpc.codegen.routines.steps import Column, Kind, Routine, Step

_TILE_ROWS = 16384  # keeps the values in cache


def run(routine: Routine, inputs: Sequence[Numbers], count: int) -> Numbers:
    """`inputs` holds `count` numbers for each input."""
    results = np.empty(count, dtype_of(routine.steps[-1].kind, routine.form))
    with np.errstate(all="ignore"):
        for first in range(0, count, _TILE_ROWS):
            tile = slice(first, first + _TILE_ROWS)
            results[tile] = _result(routine, [line[tile] for line in inputs])
    return results


def dtype_of(kind: Kind, form: FloatFormat | None) -> np.dtype[Any]:
    if form and kind in (Kind.FLOAT, Kind.BITS):
        return form.dtype if kind is Kind.FLOAT else np.dtype(f"i{form.bytes}")
    return np.dtype(np.bool_ if kind is Kind.FLAG else np.int64)


def row_at(starts: Column, x: Numbers) -> Numbers:
    """The last row that starts at or below x, or else the first."""
    return np.searchsorted(np.array(starts.cells[1:]), np.where(np.isnan(x), -np.inf, x), side="right")


def _result(routine: Routine, inputs: Sequence[Numbers]) -> Numbers:
    values: dict[int, Numbers] = {}
    last_uses = {at: place for place, step in enumerate(routine.steps) for at in step.operands}
    for place, step in enumerate(routine.steps):
        value = _value(step, [values[at] for at in step.operands], routine, inputs)
        values[place] = value.astype(dtype_of(step.kind, routine.form), copy=False)
        for at in step.operands:
            if last_uses[at] == place:
                values.pop(at, None)
    return values[len(routine.steps) - 1]


def _value(step: Step, operands: Sequence[Numbers], routine: Routine, inputs: Sequence[Numbers]) -> Numbers:
    match step.op:
        case "input":
            return inputs[int(step.detail)]
        case "constant":
            return np.array([step.detail.number])
        case "call":
            return _result(step.detail, operands)
        case "scan" | "bisect":
            return row_at(routine.table[0], operands[0])
        case "row":
            return operands[0]
        case "cell":
            cells: Numbers = np.array(routine.table[step.detail.column].cells[step.detail.rows_ahead :])
            return cells.take(operands[0])
    return PRIMITIVES[step.op].run(*operands)
