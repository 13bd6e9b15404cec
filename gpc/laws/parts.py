"""Inserting, removing and drawing the parts of a form."""

import math
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Floats
from gpc.codegen.kernels import cold_helper, helper
from gpc.codegen.operators import OPCODES
from gpc.codegen.passes.writing import Record
from gpc.laws.forms import (
    END,
    FIRST_EXPONENT,
    HEAD,
    PLAIN,
    Alphabet,
    Form,
    Part,
    is_term,
    length_of,
    parent_of,
)
from gpc.representations.randomness import Stream, below, between, chance, logistic, weighted

_EXPONENTS = np.array([1.0, 1.0, 1.0, -1.0, -1.0, 2.0, -2.0])
_POWERS = np.array([-1.0, -1.0, -1.0, 1.0, 1.0, 0.5, 0.5, -0.5, -0.5, 2.0, 2.0, -2.0, 3.0])
_MULTIPLES = np.array([1.0, 1.0, 1.0, 2.0, 0.5])
_MOTIF_POWERS = np.array([1.0, 1.0, 1.0, -1.0, -1.0, 2.0, -2.0, 0.5])
_NUMBER, _ONE_INPUT, _FEW_INPUTS, _ALL_INPUTS = range(4)
_CUMULATIVE_SHARES = np.cumsum([0.15, 0.3, 0.1, 0.45])
FUNCTION_SHARE, _FREE_POWER_SHARE, _RAISED_FUNCTION_SHARE = 0.45, 0.2, 0.3
_EXP = OPCODES["exp"]
_LEAST_MOTIF = 0.1


class Editor(NamedTuple):
    form: Form
    alphabet: Alphabet
    stream: Stream
    motif: Floats  # exponents that have served the mother, for new terms to repeat
    motif_share: float


@cold_helper
def open_gap(form: Form, position: int, count: int) -> None:
    for moved in range(length_of(form), position - 1, -1):
        copy_part(form[moved], form[moved + count])


@cold_helper
def remove(form: Form, start: int, stop: int) -> None:
    length = length_of(form)
    for moved in range(stop, length):
        copy_part(form[moved], form[moved - (stop - start)])
    for vacated in range(length - (stop - start), length):
        form[vacated, HEAD].depth = END


@cold_helper
def copy_part(source: Part, part: Part) -> None:
    for place in range(len(part)):
        part[place] = source[place]


@cold_helper
def clear(part: Part, depth: int) -> None:
    """To the term 1, or a plain factor."""
    for slot in part:
        slot.number, slot.is_free = 0.0, False
    part[HEAD].number, part[HEAD].depth, part[HEAD].function = 1.0, depth, PLAIN


@helper
def fix(slot: Record, number: float) -> None:
    slot.number, slot.is_free = number, False


@cold_helper
def free_exponents(part: Part, alphabet: Alphabet) -> None:
    for column in range(len(alphabet.is_nonnegative)):
        part[FIRST_EXPONENT + column].is_free = alphabet.is_nonnegative[column]


@cold_helper
def add_input(part: Part, editor: Editor) -> None:
    column = below(editor.stream, len(editor.alphabet.is_nonzero))
    exponent = _EXPONENTS[below(editor.stream, len(_EXPONENTS))]
    part[FIRST_EXPONENT + column].number += exponent if editor.alphabet.is_nonzero[column] else abs(exponent)


@cold_helper
def draw_term(part: Part, depth: int, may_be_number: bool, editor: Editor) -> None:
    stream = editor.stream
    kind = max(weighted(stream, _CUMULATIVE_SHARES), _NUMBER if may_be_number else _ONE_INPUT)
    clear(part, depth)
    if kind != _NUMBER and chance(stream, editor.motif_share):
        power = _MOTIF_POWERS[below(stream, len(_MOTIF_POWERS))]
        for column in range(len(editor.motif)):
            part[FIRST_EXPONENT + column].number = power * editor.motif[column]
        return
    if kind == _ONE_INPUT:
        part[FIRST_EXPONENT + below(stream, len(part) - FIRST_EXPONENT)].number = 1 + chance(stream, 0.15)
    for _ in range(1 + below(stream, 3) if kind > _ONE_INPUT else 0):
        add_input(part, editor)
    if kind == _ALL_INPUTS:
        free_exponents(part, editor.alphabet)


@cold_helper
def find_motif(form: Form, stream: Stream, motif: Floats) -> bool:
    """The ratio of two terms of a sum is often what the sum is a series in. Returns whether there is one."""
    one, other = below(stream, length_of(form)), below(stream, length_of(form))
    one, other = one + (not is_term(form[one])), other + (not is_term(form[other]))
    is_ratio, largest = one != other and parent_of(form, one) == parent_of(form, other), 0.0
    for column in range(len(motif)):
        motif[column] = (
            form[one, FIRST_EXPONENT + column].number - is_ratio * form[other, FIRST_EXPONENT + column].number
        )
        largest = max(largest, abs(motif[column]))
    if largest < _LEAST_MOTIF:
        return False
    steps = (1 + chance(stream, 0.4)) / largest
    for column in range(len(motif)):
        motif[column] = np.rint(motif[column] * steps)
    return True


@cold_helper
def swap_inputs(form: Form, start: int, stop: int, editor: Editor) -> None:
    """One that the parts use, if any, with another. Each term keeps its coefficient in the user's units."""
    count, scales = len(editor.motif), editor.alphabet.log_scales
    one, other = below(editor.stream, count), below(editor.stream, count)
    for _ in range(4 * count):
        if form[start + below(editor.stream, stop - start), FIRST_EXPONENT + one].number != 0:
            break
        one = below(editor.stream, count)
    for position in range(start, stop):
        first, second = form[position, FIRST_EXPONENT + one], form[position, FIRST_EXPONENT + other]
        form[position, HEAD].number *= math.exp(
            (first.number - second.number) * (scales[other] - scales[one])
        )
        first.number, second.number = second.number, first.number


@cold_helper
def draw_coefficient(part: Part, sibling: Part, editor: Editor) -> None:
    """Either the term is of its sibling's magnitude, or their coefficients are alike in the user's units."""
    stream = editor.stream
    if chance(stream, 0.35):
        ratio = _unit(part, editor.alphabet) / _unit(sibling, editor.alphabet) * _simple_multiple(stream)
    else:
        ratio = 0.3 * logistic(stream)
    part[HEAD].number = ratio * sibling[HEAD].number


@cold_helper
def draw_argument(part: Part, editor: Editor) -> None:
    """The coefficient of the first term inside a function."""
    stream = editor.stream
    if chance(stream, 0.5):
        part[HEAD].number = _unit(part, editor.alphabet) * _simple_multiple(stream)
    else:
        part[HEAD].number = math.copysign(
            math.exp(between(stream, -2.0, 1.0) + abs(logistic(stream)) / 2), logistic(stream)
        )


@cold_helper
def draw_factor(head: Record, function_share: float, editor: Editor) -> None:
    stream, functions = editor.stream, editor.alphabet.functions
    has_function = len(functions) > 0 and chance(stream, function_share)
    head.function = functions[below(stream, len(functions))] if has_function else PLAIN
    if has_function and (head.function == _EXP or not chance(stream, _RAISED_FUNCTION_SHARE)):
        fix(head, 1.0)
    else:
        head.number, head.is_free = _POWERS[below(stream, len(_POWERS))], chance(stream, _FREE_POWER_SHARE)


@helper
def _simple_multiple(stream: Stream) -> float:
    return float(_MULTIPLES[below(stream, len(_MULTIPLES))] * (1 if chance(stream, 0.5) else -1))


@helper
def _unit(part: Part, alphabet: Alphabet) -> float:
    """The coefficient that is 1 in the user's units."""
    total = 0.0
    for column in range(len(alphabet.log_scales)):
        total += part[FIRST_EXPONENT + column].number * alphabet.log_scales[column]
    return math.exp(total)
