"""Derivatives with respect to constants, in reverse mode, from the operator table's rules."""

from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import (
    Code,
    Flags,
    Indexes,
    Programs,
    allocate,
    code_of,
    concatenate,
    longest,
    program_count,
    starts_from,
    trimmed,
)
from gpc.codegen.kernels import helper, kernel
from gpc.codegen.operators import ADD, ARITY, BY_OPCODE, CONSTANT, OPCODE_COUNT
from gpc.codegen.parser import parse
from gpc.codegen.passes.templates import expand
from gpc.codegen.passes.writing import close, copy, room_for, write_constant, write_operation, write_output

_RULE_INPUTS = ("a", "b", "y", "g")
_LEFT, _RIGHT, _RESULT, _GRADIENT = range(len(_RULE_INPUTS))
_RULES = concatenate([parse(rule, _RULE_INPUTS) for op in BY_OPCODE.values() for rule in op.derivatives])
_FIRST_RULE = starts_from(ARITY[:OPCODE_COUNT])
# By opcode: the instruction itself, a zero for an unused constant, and a rule and a sum for each operand.
_ROOM = 2 + np.diff(_RULES.starts[_FIRST_RULE]) + ARITY[:OPCODE_COUNT]
_NONE = -1


class _Scratch(NamedTuple):
    depends: Flags  # on a constant that is being fitted
    gradients: Indexes  # the value that holds d(output)/d(value)
    arguments: Indexes
    numbers: Indexes


def differentiate(programs: Programs, free: Flags) -> Programs:
    """Extend each one-output program with its derivative by each constant that `free` flags in its code.

    The outputs are the original one, then the derivatives in code order. Existing values keep their numbers.
    """
    count, most, rule_length = program_count(programs), longest(programs), longest(_RULES)
    room = int(np.take(_ROOM, programs.code["op"]).sum()) + count
    result = allocate(count, room, count + int(np.count_nonzero(free)))
    scratch = _Scratch(
        np.empty(most, np.bool_),
        np.empty(most, np.int64),
        np.empty(len(_RULE_INPUTS), np.int64),
        np.empty(rule_length, np.int64),
    )
    _differentiate_each(programs, free, _RULES, scratch, result)
    return trimmed(result)


@kernel
def _differentiate_each(
    programs: Programs, all_free: Flags, rules: Programs, scratch: _Scratch, result: Programs
) -> None:
    for index in range(program_count(programs)):
        source, free = code_of(programs, index), all_free[programs.starts[index] :]
        code, output = room_for(result, index), programs.outputs[index]
        here = copy(source, code)
        _mark_dependents(source, free, scratch)
        scratch.gradients[output] = here
        here = write_constant(code, here, 1.0)
        for value in range(output, -1, -1):
            if scratch.gradients[value] != _NONE:
                here = _pass_gradient_down(value, rules, scratch, code, here)
        write_output(result, index, 0, output)
        output_count = 1
        for value in range(len(source)):
            if source[value].op == CONSTANT and free[value]:
                if scratch.gradients[value] == _NONE:
                    scratch.gradients[value] = here
                    here = write_constant(code, here, 0.0)
                write_output(result, index, output_count, scratch.gradients[value])
                output_count += 1
        close(result, index, here, output_count)


@helper
def _mark_dependents(code: Code, free: Flags, scratch: _Scratch) -> None:
    for value in range(len(code)):
        scratch.gradients[value] = _NONE
        scratch.depends[value] = free[value] and code[value].op == CONSTANT
        scratch.depends[value] = scratch.depends[code[value].left] | scratch.depends[code[value].right]


@helper
def _pass_gradient_down(value: int, rules: Programs, scratch: _Scratch, code: Code, here: int) -> int:
    instruction = code[value]
    scratch.arguments[_LEFT] = instruction.left
    scratch.arguments[_RIGHT] = instruction.right
    scratch.arguments[_RESULT] = value
    scratch.arguments[_GRADIENT] = scratch.gradients[value]
    for side in range(ARITY[instruction.op]):
        operand = scratch.arguments[side]
        if not scratch.depends[operand]:
            continue
        rule = _FIRST_RULE[instruction.op] + side
        here, share = expand(rules, rule, scratch.arguments, scratch.numbers, code, here)
        if scratch.gradients[operand] != _NONE:
            here = write_operation(code, here, ADD, scratch.gradients[operand], share)
            share = here - 1
        scratch.gradients[operand] = share
    return here
