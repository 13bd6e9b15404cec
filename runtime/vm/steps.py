"""The machine's instruction set.

A step is `accumulator = op(left, right)`, and an operand is the accumulator, a block of memory or a constant.
A step that does not read the accumulator first stores it at `save`, so a tree needs no other stores.
"""

import numpy as np

from gpc.codegen.operators import OPCODE_COUNT

ACCUMULATOR, MEMORY, SCALAR = KINDS = range(3)
KIND_COUNT = len(KINDS)

SAVE = OPCODE_COUNT  # only stores the accumulator, for a value that is read now and again later
OUTPUT = SAVE + 1  # hands `left` to the sink as output number `right`; the last one ends the program

REGISTERS = 8  # the accumulator's width; enough to hide the latency of arithmetic and the cost of dispatch

# An operand lies at `address + (moves & row offset)`: inputs move with the rows, and slots stay.
STEP = np.dtype([(name, "i8") for name in ("handler", "save", "left", "left_moves", "right", "right_moves")])


def handler(op: int, left_kind: int, right_kind: int) -> int:
    return (op * KIND_COUNT + left_kind) * KIND_COUNT + right_kind
