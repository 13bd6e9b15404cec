"""The size of a formula: its nodes when it is printed, with a shared value counted at each use."""

import numpy as np

from gpc.codegen.ir import Flags, Indexes, Programs, code_of, longest, outputs_of, program_count
from gpc.codegen.kernels import kernel
from gpc.codegen.limits import SIZE_CEILING
from gpc.codegen.operators import ARITY, SIZE


def formula_sizes(programs: Programs, weights: Indexes = SIZE) -> Indexes:
    """The size of each output, with a weight for each opcode. Printing may do better, as in `x**4`."""
    return _measure(programs, np.take(weights, programs.code["op"]), False)


def weighted_sizes(programs: Programs, weights: Indexes) -> Indexes:
    """With a weight for each instruction."""
    return _measure(programs, weights, False)


def nesting_depths(programs: Programs, counted: Flags) -> Indexes:
    """For each output, the most operations that lie inside one another among the flagged opcodes."""
    return _measure(programs, np.take(counted, programs.code["op"]).astype(np.int64), True)


def _measure(programs: Programs, weights: Indexes, takes_deeper: bool) -> Indexes:
    results = np.empty(len(programs.outputs), np.int64)
    _count_nodes(programs, weights, takes_deeper, np.zeros(longest(programs), np.int64), results)
    return results


@kernel
def _count_nodes(
    programs: Programs, weights: Indexes, takes_deeper: bool, nodes: Indexes, results: Indexes
) -> None:
    for index in range(program_count(programs)):
        code, outputs = code_of(programs, index), outputs_of(programs, index)
        for value in range(len(code)):
            instruction = code[value]
            arity = ARITY[instruction.op]
            left, right = (arity > 0) * nodes[instruction.left], (arity > 1) * nodes[instruction.right]
            nodes[value] = min(
                weights[programs.starts[index] + value]
                + (max(left, right) if takes_deeper else left + right),
                SIZE_CEILING,
            )
        for place in range(len(outputs)):
            results[programs.output_starts[index] + place] = nodes[outputs[place]]
