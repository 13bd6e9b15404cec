"""How much an error in each value of a program can move its result."""

from collections.abc import Sequence

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.ir import Floats, Instruction, Programs, instructions
from gpc.codegen.operators import ADD, OPCODES
from gpc.codegen.passes.derivatives import differentiate
from gpc.runtime.interpreter import evaluate


def sensitivities(program: Programs, points: Floats, weights: Floats) -> Floats:
    """The steepest weighted slope over the points, for code with no dead values.

    At a comparison, any error can tip the result.
    """
    builder, nudges, code = Builder(), list[int](), instructions(program)

    def with_nudge(_: int, step: Instruction, operands: Sequence[int]) -> int:
        nudges.append(builder.constant(0.0))
        return builder.apply(ADD, builder.copy(step, operands), nudges[-1])

    nudged = builder.finish(builder.include(code, int(program.outputs[0]), with_nudge))
    slopes = evaluate(differentiate(nudged, np.isin(range(len(nudged.code)), nudges)), points)[1:]
    steepest = np.abs(np.nan_to_num(slopes, posinf=0, neginf=0) * weights).max(axis=1)
    for value, step in reversed(list(enumerate(code))):
        if step.op == OPCODES["less"] or steepest[value] == np.inf:
            steepest[list(step.operands)] = np.inf
    return np.asarray(steepest)
