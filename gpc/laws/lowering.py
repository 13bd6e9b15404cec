"""Forms as IR. In the search, a free exponent multiplies a column of logarithms: pow is far dearer."""

from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Code, Flags, Indexes, Programs, allocate, trimmed
from gpc.codegen.kernels import helper, kernel, subroutine
from gpc.codegen.operators import ADD, CONSTANT, CUBE, DIV, MUL, OPCODES, POW, SQUARE
from gpc.codegen.passes.writing import (
    close,
    room_for,
    write_constant,
    write_input,
    write_operation,
    write_output,
)
from gpc.laws.forms import FIRST_EXPONENT, HEAD, MOST_PARTS, PLAIN, Form, Forms, is_term, length_of

_EXP, _LOG, _SQRT = (OPCODES[name] for name in ("exp", "log", "sqrt"))
_NOTHING = -1
_MOST_INSTRUCTIONS_PER_SLOT = 12


class Lowered(NamedTuple):
    programs: Programs
    constants: Flags  # by instruction; those that belong to a slot
    slots: Indexes  # for each of these, its place in the flattened forms


class _Writer(NamedTuple):
    code: Code
    here: Indexes  # one number
    slots: Indexes  # by instruction
    first_slot: int
    has_logs: bool


def lower(forms: Forms, has_logs: bool) -> Lowered:
    """With `has_logs`, the logarithms of the inputs are columns that follow them."""
    room = (
        _MOST_INSTRUCTIONS_PER_SLOT * forms.shape[2] * int(np.count_nonzero(forms["depth"][:, :, HEAD] >= 0))
    )
    programs, slots = allocate(len(forms), room, len(forms)), np.empty(room, np.int64)
    _lower_each(forms, has_logs, np.empty(MOST_PARTS + 1, np.int64), np.empty(1, np.int64), programs, slots)
    programs = trimmed(programs)
    slots = slots[: len(programs.code)]
    constants = (programs.code["op"] == CONSTANT) & (slots != _NOTHING)
    return Lowered(programs, constants, slots[constants])


@kernel
def _lower_each(
    forms: Forms, has_logs: bool, pending: Indexes, here: Indexes, programs: Programs, slots: Indexes
) -> None:
    for index in range(len(forms)):
        here[0] = 0
        writer = _Writer(
            room_for(programs, index),
            here,
            slots[programs.starts[index] :],
            index * forms[index].size,
            has_logs,
        )
        write_output(programs, index, 0, _lower_form(forms[index], pending, writer))
        close(programs, index, here[0], 1)


@helper
def _lower_form(form: Form, pending: Indexes, writer: _Writer) -> int:
    """Read backwards, contents come first. `pending` holds the sum or product so far at each depth."""
    pending[:] = _NOTHING
    for position in range(length_of(form) - 1, -1, -1):
        depth = form[position, HEAD].depth
        if is_term(form[position]):
            pending[depth] = _joined(
                writer, ADD, _term(form, position, pending[depth + 1], writer), pending[depth]
            )
        else:
            pending[depth] = _times_factor(form, position, pending[depth], pending[depth + 1], writer)
        pending[depth + 1] = _NOTHING
    return int(pending[0])


@helper
def _term(form: Form, position: int, factors: int, writer: _Writer) -> int:
    product, radicand, logarithm = _fitted(form, position, HEAD, writer), _NOTHING, _NOTHING
    input_count = form.shape[1] - FIRST_EXPONENT
    for column in range(input_count):
        slot = form[position, FIRST_EXPONENT + column]
        if slot.is_free:
            base = _input(writer, column + input_count * writer.has_logs)
            exponent = _fitted(form, position, FIRST_EXPONENT + column, writer)
            if writer.has_logs:
                logarithm = _joined(writer, ADD, logarithm, _joined(writer, MUL, base, exponent))
            else:
                product = _joined(writer, MUL, product, _joined(writer, POW, base, exponent))
        elif slot.number != 0:
            base, whole = _input(writer, column), int(slot.number)
            product = _times_power(writer, product, base, whole)
            radicand = _times_power(writer, radicand, base, int(2 * (slot.number - whole)))
    product = _joined(writer, MUL, product, _applied(writer, _EXP, logarithm))
    return _joined(writer, MUL, _joined(writer, MUL, product, _applied(writer, _SQRT, radicand)), factors)


@helper
def _times_factor(form: Form, position: int, product: int, inside: int, writer: _Writer) -> int:
    head = form[position, HEAD]
    base = inside if head.function == PLAIN else _applied(writer, int(head.function), inside)
    if not head.is_free:
        whole = int(head.number)
        product = _times_power(writer, product, base, whole)
        if head.number == whole:
            return product
        return _times_power(writer, product, _applied(writer, _SQRT, base), int(2 * (head.number - whole)))
    power = _fitted(form, position, HEAD, writer)
    if writer.has_logs:
        return _joined(
            writer,
            MUL,
            product,
            _applied(writer, _EXP, _joined(writer, MUL, _applied(writer, _LOG, base), power)),
        )
    return _joined(writer, MUL, product, _joined(writer, POW, base, power))


@subroutine
def _times_power(writer: _Writer, product: int, base: int, exponent: int) -> int:
    if exponent == 0:
        return product
    if exponent < 0 and product == _NOTHING:
        product = _constant(writer, 1.0, _NOTHING)
    return _joined(writer, MUL if exponent > 0 else DIV, product, _whole_power(writer, base, abs(exponent)))


@helper
def _whole_power(writer: _Writer, base: int, exponent: int) -> int:
    if exponent == 3:
        return _applied(writer, CUBE, base)
    result = _NOTHING
    while exponent:
        result = _joined(writer, MUL, base, result) if exponent % 2 else result
        exponent //= 2
        base = _applied(writer, SQUARE, base) if exponent else base
    return result


@helper
def _fitted(form: Form, position: int, place: int, writer: _Writer) -> int:
    return _constant(
        writer, form[position, place].number, writer.first_slot + position * form.shape[1] + place
    )


@helper
def _constant(writer: _Writer, number: float, slot: int) -> int:
    writer.slots[writer.here[0]] = slot
    return _advance(writer, write_constant(writer.code, writer.here[0], number))


@helper
def _input(writer: _Writer, column: int) -> int:
    return _advance(writer, write_input(writer.code, writer.here[0], column))


@helper
def _applied(writer: _Writer, op: int, operand: int) -> int:
    return _joined(writer, op, operand, operand)


@subroutine
def _joined(writer: _Writer, op: int, left: int, right: int) -> int:
    """If one operand is nothing, the other."""
    if left == _NOTHING or right == _NOTHING:
        return max(left, right)
    return _advance(writer, write_operation(writer.code, writer.here[0], op, left, right))


@helper
def _advance(writer: _Writer, here: int) -> int:
    writer.here[0] = here
    return here - 1
