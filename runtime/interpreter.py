"""The reference back end: one NumPy call for each instruction."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.floats import FLOAT64, FloatFormat
from gpc.codegen.ir import Programs, instructions, outputs_of, program_count
from gpc.codegen.operators import BY_OPCODE, CONSTANT, INPUT

_TILE_ROWS = 8192  # keeps the intermediate values in cache


def evaluate(programs: Programs, rows: NDArray[Any], form: FloatFormat = FLOAT64) -> NDArray[Any]:
    """A line for each output, with its value on each of the rows."""
    results = np.empty((len(programs.outputs), len(rows)), form.dtype)
    with np.errstate(all="ignore"):
        for index in range(program_count(programs)):
            for first in range(0, len(rows), _TILE_ROWS):
                tile = slice(first, first + _TILE_ROWS)
                values = _values(programs, index, rows[tile], form)
                for line, output in enumerate(outputs_of(programs, index), programs.output_starts[index]):
                    results[line, tile] = values[output]
    return results


def _values(programs: Programs, index: int, rows: NDArray[Any], form: FloatFormat) -> list[NDArray[Any]]:
    values: list[NDArray[Any]] = []
    for instruction in instructions(programs, index):
        if instruction.op == INPUT:
            values.append(np.ascontiguousarray(rows[:, instruction.column], form.dtype))
        elif instruction.op == CONSTANT:
            values.append(np.array([instruction.constant], form.dtype))
        else:
            values.append(BY_OPCODE[instruction.op].reference(*(values[at] for at in instruction.operands)))
    return values
