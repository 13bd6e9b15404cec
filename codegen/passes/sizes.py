"""The size of a formula: its nodes when it is printed, with a shared value counted at each use."""

import numpy as np

from gpc.codegen.ir import Indexes, Programs, code_of, longest, outputs_of, program_count
from gpc.codegen.kernels import kernel
from gpc.codegen.operators import ARITY, SIZE

_CEILING = 1 << 60  # sharing can double the size with each instruction


def formula_sizes(programs: Programs) -> Indexes:
    """The size of each output. Printing may do better by joining powers, as in `x**4`."""
    sizes = np.empty(len(programs.outputs), np.int64)
    _count_nodes(programs, np.zeros(longest(programs), np.int64), sizes)
    return sizes


@kernel
def _count_nodes(programs: Programs, nodes: Indexes, sizes: Indexes) -> None:
    for index in range(program_count(programs)):
        code, outputs = code_of(programs, index), outputs_of(programs, index)
        for value in range(len(code)):
            instruction = code[value]
            arity = ARITY[instruction.op]
            below = (arity > 0) * nodes[instruction.left] + (arity > 1) * nodes[instruction.right]
            nodes[value] = min(SIZE[instruction.op] + below, _CEILING)
        for place in range(len(outputs)):
            sizes[programs.output_starts[index] + place] = nodes[outputs[place]]
