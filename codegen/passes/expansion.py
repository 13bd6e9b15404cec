"""Operators written out in simpler ones, for targets that lack them."""

from collections.abc import Collection, Sequence

from gpc.codegen.builder import Builder
from gpc.codegen.emit.infix import distinct_values
from gpc.codegen.ir import Instruction, Programs, count_uses, instructions
from gpc.codegen.operators import BY_OPCODE, CONSTANT, INPUT, POW
from gpc.codegen.parser import parse

_LARGEST_MULTIPLIED = 2**53  # every float beyond is whole


def expand_operators(program: Programs, names: Collection[str] = ()) -> Programs:
    """Whole powers become multiplications, and the named operators their `expansion`. No value repeats."""
    builder, values = Builder(), list[int]()
    code, outputs = distinct_values(program)
    for step in code:
        operands = [values[at] for at in step.operands]
        exponent = code[step.right].constant
        is_whole_power = step.op == POW and code[step.right].op == CONSTANT and exponent.is_integer()
        if is_whole_power and abs(exponent) <= _LARGEST_MULTIPLIED:
            values.append(builder.whole_power(operands[0], int(exponent)))
        elif step.operands and BY_OPCODE[step.op].name in names:
            values.append(_inline(str(BY_OPCODE[step.op].expansion), operands, builder))
        else:
            values.append(builder.copy(step, operands))
    code, outputs = distinct_values(builder.finish(*(values[output] for output in outputs)))
    return _without_dead_code(code, outputs[0])


def _inline(formula: str, operands: Sequence[int], builder: Builder) -> int:
    template, values = parse(formula, ("a", "b")), list[int]()
    for step in instructions(template):
        is_operand = step.op == INPUT
        values.append(
            operands[step.column] if is_operand else builder.copy(step, [values[at] for at in step.operands])
        )
    return values[int(template.outputs[0])]


def _without_dead_code(code: Sequence[Instruction], output: int) -> Programs:
    builder, values = Builder(), dict[int, int]()
    for value in sorted(count_uses(code, output)):
        values[value] = builder.copy(code[value], [values[at] for at in code[value].operands])
    return builder.finish(values[output])
