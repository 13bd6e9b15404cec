"""Appending instructions from inside kernels.

Each function writes at position `here` of one program's code and returns the next free position, so the
value just written is that position minus one.
"""

from typing import Any

from gpc.codegen.ir import Code, Programs
from gpc.codegen.kernels import helper, view_helper
from gpc.codegen.operators import CONSTANT, INPUT

Record = Any  # one element of a structured array, which kernels read and write by field name


@helper
def write(code: Code, here: int, op: int, left: int, right: int, column: int, constant: float) -> int:
    instruction = code[here]
    instruction.op = op
    instruction.left = left
    instruction.right = right
    instruction.column = column
    instruction.constant = constant
    return here + 1


@helper
def write_input(code: Code, here: int, column: int) -> int:
    return write(code, here, INPUT, here, here, column, 0.0)


@helper
def write_constant(code: Code, here: int, constant: float) -> int:
    return write(code, here, CONSTANT, here, here, 0, constant)


@helper
def write_operation(code: Code, here: int, op: int, left: int, right: int) -> int:
    return write(code, here, op, left, right, 0, 0.0)


@helper
def write_renumbered(code: Code, here: int, instruction: Record, numbers: Any) -> int:
    """Copy an instruction whose operands have moved; for a leaf, `numbers` must already map it to `here`."""
    left, right = numbers[instruction.left], numbers[instruction.right]
    return write(code, here, instruction.op, left, right, instruction.column, instruction.constant)


@helper
def copy(source: Code, code: Code) -> int:
    for position in range(len(source)):
        code[position] = source[position]
    return len(source)


@view_helper
def room_for(programs: Programs, index: int) -> Code:
    """Where program `index` is to be written, once all before it are closed."""
    return programs.code[programs.starts[index] :]


@helper
def write_output(programs: Programs, index: int, place: int, value: int) -> None:
    programs.outputs[programs.output_starts[index] + place] = value


@helper
def close(programs: Programs, index: int, length: int, output_count: int) -> None:
    programs.starts[index + 1] = programs.starts[index] + length
    programs.output_starts[index + 1] = programs.output_starts[index] + output_count
