"""Constant folding. The arithmetic is done by a back end, so no operator is restated here."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Flags, Programs, code_of, program_count, with_every_value
from gpc.codegen.kernels import kernel
from gpc.codegen.operators import CONSTANT, INPUT
from gpc.codegen.passes.dead_code import eliminate_dead_code

Evaluate = Callable[[Programs, NDArray[Any]], NDArray[Any]]  # (programs, rows) to a line for each output


def fold_constants(programs: Programs, evaluate: Evaluate) -> Programs:
    """Replace each value that depends on no input by its number, and drop what is left unused."""
    varies = np.empty(len(programs.code), np.bool_)
    _mark_varying(programs, varies)
    foldable = ~varies & (programs.code["op"] != CONSTANT)
    code = programs.code.copy()
    if foldable.any():
        every_value = with_every_value(programs)
        results = evaluate(every_value, np.zeros((1, code["column"].max() + 1)))
        code["op"][foldable] = CONSTANT
        code["left"][foldable] = code["right"][foldable] = every_value.outputs[foldable]
        code["constant"][foldable] = results[foldable, 0]
    return eliminate_dead_code(programs._replace(code=code))


@kernel
def _mark_varying(programs: Programs, all_flags: Flags) -> None:
    for index in range(program_count(programs)):
        code, varies = code_of(programs, index), all_flags[programs.starts[index] :]
        for value in range(len(code)):
            varies[value] = code[value].op == INPUT
            varies[value] = varies[code[value].left] | varies[code[value].right]
