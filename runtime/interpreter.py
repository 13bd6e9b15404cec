"""The reference back end: one NumPy call for each instruction."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.floats import FLOAT64, FloatFormat
from gpc.codegen.ir import Floats, Programs, code_of, outputs_of, program_count, section
from gpc.codegen.operators import BY_OPCODE, CONSTANT, INPUT
from gpc.runtime.backend import TILE_ROWS, Backend, zero_totals
from gpc.runtime.dataset import Columns, Dataset
from gpc.runtime.losses import Reduction

_FOLDS = {"add": np.add, "max": np.maximum}


class Interpreter(Backend):
    def values(self, programs: Programs, data: Columns) -> NDArray[Any]:
        return evaluate(programs, data.rows, data.form)

    def fold(self, programs: Programs, data: Dataset, reduction: Reduction) -> Floats:
        totals = zero_totals(programs, reduction)
        arguments = data.rows[:, data.input_count - 1 :].copy(order="F")  # the first is overwritten
        for index in range(program_count(programs)):
            lines = self.values(section(programs, index, index + 1), data)
            for output, line in enumerate(lines, programs.output_starts[index]):
                arguments[:, 0] = line
                terms = evaluate(reduction.terms, arguments, data.form)
                with np.errstate(all="ignore"):
                    totals[output] = _FOLDS[reduction.combine].reduce(terms, axis=1, dtype=np.float64)
        return totals


def evaluate(programs: Programs, rows: NDArray[Any], form: FloatFormat = FLOAT64) -> NDArray[Any]:
    """A line for each output, with its value on each of the rows."""
    results = np.empty((len(programs.outputs), len(rows)), form.dtype)
    with np.errstate(all="ignore"):
        for index in range(program_count(programs)):
            for first in range(0, len(rows), TILE_ROWS):
                tile = slice(first, first + TILE_ROWS)
                values = _values(programs, index, rows[tile], form)
                for line, output in enumerate(outputs_of(programs, index), programs.output_starts[index]):
                    results[line, tile] = values[output]
    return results


def _values(programs: Programs, index: int, rows: NDArray[Any], form: FloatFormat) -> dict[int, NDArray[Any]]:
    """Those of the outputs. Each other one is dropped after its last use, so memory stays small."""
    code, values = code_of(programs, index).tolist(), dict[int, NDArray[Any]]()
    last_uses = {at: value for value, step in enumerate(code) for at in step[1:3]}
    last_uses.update(dict.fromkeys(outputs_of(programs, index).tolist(), len(code)))
    for value, (op, left, right, column, constant) in enumerate(code):
        if op == INPUT:
            values[value] = np.ascontiguousarray(rows[:, column], form.dtype)
        elif op == CONSTANT:
            values[value] = np.array([constant], form.dtype)
        else:
            operator = BY_OPCODE[op]
            values[value] = operator.reference(*(values[left], values[right])[: operator.arity])
        for at in left, right:
            if last_uses[at] == value:
                values.pop(at, None)
    return values
