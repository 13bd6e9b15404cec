"""Operators written out in simpler ones, for targets that lack them."""

from collections.abc import Collection, Sequence

from gpc.codegen.builder import Builder
from gpc.codegen.emit.infix import distinct_values
from gpc.codegen.ir import Instruction, Programs
from gpc.codegen.operators import BY_OPCODE, CONSTANT, POW
from gpc.codegen.parser import parse

_LARGEST_MULTIPLIED = 2**53  # every float beyond is whole


def expand_operators(program: Programs, names: Collection[str] = ()) -> Programs:
    """Whole powers become multiplications, and the named operators their `expansion`.

    No value repeats within what one output needs.
    """
    builder, (code, outputs) = Builder(), distinct_values(program)

    def expanded(_: int, step: Instruction, operands: Sequence[int]) -> int:
        last = code[step.right]
        is_whole_power = step.op == POW and last.op == CONSTANT and last.constant.is_integer()
        if is_whole_power and abs(last.constant) <= _LARGEST_MULTIPLIED:
            return builder.whole_power(operands[0], int(last.constant))
        if step.operands and BY_OPCODE[step.op].name in names:
            return builder.inline(parse(str(BY_OPCODE[step.op].expansion), ("a", "b")), operands)
        return builder.copy(step, operands)

    distinct, results = distinct_values(
        builder.finish(*(builder.include(code, each, expanded) for each in outputs))
    )
    tidy = Builder()
    return tidy.finish(*(tidy.include(distinct, result) for result in results))
