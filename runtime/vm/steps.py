"""The machine's instruction set.

A step is `accumulator = op(left, right)`, where each operand is the accumulator, a block of memory or a constant.
"""

import numpy as np

from gpc.codegen.operators import OPCODE_COUNT

ACCUMULATOR, MEMORY, SCALAR = KINDS = range(3)
KIND_COUNT = len(KINDS)

OUTPUT = OPCODE_COUNT  # hands `left` to the sink as output number `right`
SAVE = OUTPUT + 1  # stores the accumulator at `left`
END = SAVE + 1

REGISTERS = 8  # the accumulator's width; enough to hide the latency of arithmetic and the cost of dispatch

# An operand lies at `address + (moves & row offset)`: inputs move with the rows, and slots stay.
STEP = np.dtype([(name, "i8") for name in ("handler", "left", "left_moves", "right", "right_moves")])


def handler(op: int, left_kind: int, right_kind: int) -> int:
    return (op * KIND_COUNT + left_kind) * KIND_COUNT + right_kind
