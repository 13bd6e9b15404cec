"""Interval arithmetic, from the operator table's rules."""

from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import (
    Code,
    Indexes,
    Programs,
    allocate,
    code_of,
    concatenate,
    longest,
    outputs_of,
    program_count,
    trimmed,
)
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import ADD, BY_OPCODE, CONSTANT, FIRST_OPERATOR, INPUT, MUL, SQUARE, SUB
from gpc.codegen.parser import parse
from gpc.codegen.passes.common_subexpressions import eliminate_common_subexpressions
from gpc.codegen.passes.templates import expand
from gpc.codegen.passes.writing import (
    Record,
    close,
    room_for,
    write_constant,
    write_input,
    write_operation,
    write_output,
)

_RULE_INPUTS = ("a0", "a1", "b0", "b1")
_RULES = eliminate_common_subexpressions(
    concatenate([parse(op.bounds, _RULE_INPUTS) for op in BY_OPCODE.values()])
)
_ENDS = 2
_ROOM = np.concatenate([[_ENDS] * FIRST_OPERATOR, np.diff(_RULES.starts) + 2])  # and two for the spread
LOW, HIGH, SPREAD = OUTPUTS = range(3)


class _Scratch(NamedTuple):
    lows: Indexes
    highs: Indexes
    arguments: Indexes
    numbers: Indexes


def enclose(programs: Programs) -> Programs:
    """For each program, one that reads a box: each input's lowest value and then its highest.

    Its outputs are the `LOW` and `HIGH` bounds of each result, and last a `SPREAD` that is finite only if
    every value is finite throughout the box. A value that is used twice should be computed once, so that a
    square is seen as one.
    """
    count, most = program_count(programs), longest(programs)
    room = int(np.take(_ROOM, programs.code["op"]).sum()) + count
    result = allocate(count, room, _ENDS * len(programs.outputs) + count)
    lengths = most, most, len(_RULE_INPUTS), longest(_RULES)
    _enclose_each(programs, _RULES, _Scratch(*(np.empty(length, np.int64) for length in lengths)), result)
    return trimmed(result)


@kernel
def _enclose_each(programs: Programs, rules: Programs, scratch: _Scratch, result: Programs) -> None:
    for index in range(program_count(programs)):
        source, code = code_of(programs, index), room_for(result, index)
        spread, here = 0, write_constant(code, 0, 0.0)
        for value in range(len(source)):
            here = _write_bounds(source[value], value, rules, scratch, code, here)
            if source[value].op >= FIRST_OPERATOR:
                here = write_operation(code, here, SUB, scratch.highs[value], scratch.lows[value])
                spread, here = here, write_operation(code, here, ADD, here - 1, spread)
        outputs = outputs_of(programs, index)
        for place, output in enumerate(outputs):
            write_output(result, index, _ENDS * place + LOW, scratch.lows[output])
            write_output(result, index, _ENDS * place + HIGH, scratch.highs[output])
        write_output(result, index, _ENDS * len(outputs), spread)
        close(result, index, here, _ENDS * len(outputs) + 1)


@helper
def _write_bounds(
    instruction: Record, value: int, rules: Programs, scratch: _Scratch, code: Code, here: int
) -> int:
    lows, highs = scratch.lows, scratch.highs
    left, right = instruction.left, instruction.right
    if instruction.op == CONSTANT:
        lows[value] = highs[value] = here
        return write_constant(code, here, instruction.constant)
    if instruction.op == INPUT:
        lows[value], highs[value], column = here, here + 1, _ENDS * instruction.column
        return write_input(code, write_input(code, here, column), column + 1)
    for place, argument in enumerate((lows[left], highs[left], lows[right], highs[right])):
        scratch.arguments[place] = argument
    rule = (SQUARE if instruction.op == MUL and left == right else instruction.op) - FIRST_OPERATOR
    here, _ = expand(rules, rule, scratch.arguments, scratch.numbers, code, here)
    ends = rules.outputs[rules.output_starts[rule] :]
    lows[value], highs[value] = scratch.numbers[ends[LOW]], scratch.numbers[ends[HIGH]]
    return here
