"""The LLVM emitter: a program as straight-line vector code."""

from collections.abc import Callable

from gpc.codegen.emit.lanes import Lanes
from gpc.codegen.ir import Programs, instructions, outputs_of
from gpc.codegen.operators import BY_OPCODE, CONSTANT, INPUT


def emit_outputs(
    program: Programs, read_input: Callable[[int], Lanes], read_constant: Callable[[int], Lanes]
) -> list[Lanes]:
    """Emit the program. `read_input` takes a column, and `read_constant` the number of a value."""
    values: list[Lanes] = []
    columns: dict[int, Lanes] = {}
    for number, instruction in enumerate(instructions(program)):
        if instruction.op == INPUT:
            if instruction.column not in columns:
                columns[instruction.column] = read_input(instruction.column)
            values.append(columns[instruction.column])
        elif instruction.op == CONSTANT:
            values.append(read_constant(number))
        else:
            values.append(BY_OPCODE[instruction.op].lanes(*(values[at] for at in instruction.operands)))
    return [values[output] for output in outputs_of(program, 0)]
