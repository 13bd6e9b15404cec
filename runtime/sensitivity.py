"""How much an error in each value of a program can move its result."""

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.ir import Floats, Programs, instructions
from gpc.codegen.operators import ADD, OPCODES
from gpc.codegen.passes.derivatives import differentiate
from gpc.runtime.interpreter import evaluate


def sensitivities(program: Programs, points: Floats, weights: Floats) -> Floats:
    """The steepest weighted slope over the points. At a comparison, any error can tip the result."""
    builder, values, nudges, code = Builder(), list[int](), list[int](), instructions(program)
    for step in code:
        value = builder.copy(step, [values[at] for at in step.operands])
        nudges.append(builder.constant(0.0))
        values.append(builder.apply(ADD, value, nudges[-1]))
    nudged = builder.finish(values[program.outputs[0]])
    slopes = evaluate(differentiate(nudged, np.isin(range(len(nudged.code)), nudges)), points)[1:]
    steepest = np.abs(np.nan_to_num(slopes, posinf=0, neginf=0) * weights).max(axis=1)
    for value, step in reversed(list(enumerate(code))):
        if step.op == OPCODES["less"] or steepest[value] == np.inf:
            steepest[list(step.operands)] = np.inf
    return np.asarray(steepest)
