"""Edits that give a form a new shape. Each acts at a position, and returns where the next might go on."""

import math

import numpy as np

from gpc.codegen.kernels import cold_helper
from gpc.laws.forms import (
    FIRST_EXPONENT,
    HEAD,
    MOST_PARTS,
    PLAIN,
    Form,
    end_of,
    is_term,
    length_of,
    parent_of,
)
from gpc.laws.parts import (
    FUNCTION_SHARE,
    Editor,
    add_input,
    clear,
    copy_part,
    draw_argument,
    draw_coefficient,
    draw_factor,
    draw_term,
    free_exponents,
    open_gap,
    swap_inputs,
)
from gpc.representations.randomness import below, chance, logistic, weighted

_ADD_TERM, _ADD_FACTOR, _ENCLOSE, _REDRAW, _LOOSEN, _CROSS = range(6)
_SHARES = {_ADD_TERM: 27, _ADD_FACTOR: 33, _ENCLOSE: 8, _REDRAW: 17, _LOOSEN: 8, _CROSS: 7}
_CUMULATIVE_SHARES = np.cumsum(list(_SHARES.values())) / sum(_SHARES.values())
_MOST_NEW_PARTS = 3
_ECHO_SHARE, _LONG_ARGUMENT_SHARE, _INNER_FUNCTION_SHARE, _ENCLOSING_FUNCTION_SHARE = 0.4, 0.35, 0.3, 0.25
_LOOSENING_CHANCE = 0.5  # for the terms around a change, whose exponents had made up for its absence


@cold_helper
def grow(editor: Editor, position: int, father: Form) -> int:
    form, kind = editor.form, weighted(editor.stream, _CUMULATIVE_SHARES)
    if kind == _REDRAW or length_of(form) + _MOST_NEW_PARTS > MOST_PARTS:
        return _redraw(editor, position)
    term = position if is_term(form[position]) else position + 1
    if kind == _LOOSEN:
        return _loosen(editor, term)
    if chance(editor.stream, _LOOSENING_CHANCE):
        _loosen_around(editor, term)
    if kind == _ADD_TERM:
        return _with_a_function_at_times(editor, _add_term(editor, term))
    if kind == _ADD_FACTOR:
        return (
            _add_function(editor, term)
            if chance(editor.stream, FUNCTION_SHARE)
            else _add_bracket(editor, term)
        )
    return _enclose(editor, term) if kind == _ENCLOSE else _cross(editor, term, father)


@cold_helper
def _add_term(editor: Editor, sibling: int) -> int:
    form, stream, new = editor.form, editor.stream, end_of(editor.form, sibling)
    if chance(stream, _ECHO_SHARE) and _copy_in(form, new, form[sibling, HEAD].depth + 0, form, sibling):
        return _vary_echo(editor, new, sibling)
    open_gap(form, new, 1)
    draw_term(form[new], form[sibling, HEAD].depth + 0, True, editor)
    draw_coefficient(form[new], form[sibling], editor)
    return new


@cold_helper
def _vary_echo(editor: Editor, echo: int, sibling: int) -> int:
    """Laws often repeat a term with another rate, with other inputs, or with one input more."""
    form, stream = editor.form, editor.stream
    if end_of(form, echo) > echo + 2 and chance(stream, 0.4):
        form[echo + 2, HEAD].number *= -1 if chance(stream, 0.3) else math.exp(logistic(stream))
        form[echo, HEAD].number *= -1 if chance(stream, 0.5) else 1
    elif chance(stream, 0.6):
        for _ in range(1 + (end_of(form, echo) > echo + 2)):
            swap_inputs(form, echo, end_of(form, echo), editor)
        form[echo, HEAD].number *= -1 if chance(stream, 0.6) else 1
    else:
        add_input(form[echo], editor)
        draw_coefficient(form[echo], form[sibling], editor)
    return echo


@cold_helper
def _add_function(editor: Editor, term: int) -> int:
    first = _open_factor(editor, term, 1.0)
    draw_argument(editor.form[first], editor)
    has_room = length_of(editor.form) < MOST_PARTS
    return _add_term(editor, first) if has_room and chance(editor.stream, _LONG_ARGUMENT_SHARE) else first


@cold_helper
def _add_bracket(editor: Editor, term: int) -> int:
    form, first = editor.form, _open_factor(editor, term, 0.0)
    if chance(editor.stream, 0.35):
        return _add_term(editor, first)
    open_gap(form, first, 1)
    clear(form[first], form[first, HEAD].depth + 0)
    draw_coefficient(form[first + 1], form[first], editor)
    return _with_a_function_at_times(editor, first + 1)


@cold_helper
def _with_a_function_at_times(editor: Editor, term: int) -> int:
    form = editor.form
    if length_of(form) + 2 > MOST_PARTS or not chance(editor.stream, _INNER_FUNCTION_SHARE):
        return term
    if chance(editor.stream, 0.6):
        clear(form[term], form[term, HEAD].depth + 0)
        draw_coefficient(form[term], form[parent_of(form, term) + 1], editor)
    return _add_function(editor, term)


@cold_helper
def _open_factor(editor: Editor, term: int, function_share: float) -> int:
    """With one term inside, whose position is returned."""
    form, depth = editor.form, editor.form[term, HEAD].depth + 1
    open_gap(form, term + 1, 2)
    clear(form[term + 1], depth)
    draw_factor(form[term + 1, HEAD], function_share, editor)
    draw_term(form[term + 2], depth + 1, False, editor)
    return term + 2


@cold_helper
def _enclose(editor: Editor, term: int) -> int:
    """The term's whole sum becomes the inside of a factor."""
    form, depth = editor.form, editor.form[term, HEAD].depth + 0
    parent = parent_of(form, term)
    start, stop = parent + 1, length_of(form) if parent < 0 else end_of(form, parent)
    open_gap(form, start, 2)
    clear(form[start], depth)
    clear(form[start + 1], depth + 1)
    factor = form[start + 1, HEAD]
    draw_factor(factor, _ENCLOSING_FUNCTION_SHARE, editor)
    for position in range(start + 2, stop + 2):
        if form[position, HEAD].depth == depth and factor.function == PLAIN:  # each term keeps its trend
            for slot in form[position, FIRST_EXPONENT:]:
                slot.number /= factor.number
        form[position, HEAD].depth += 2
    return start


@cold_helper
def _redraw(editor: Editor, position: int) -> int:
    form, parent = editor.form, parent_of(editor.form, position)
    if not is_term(form[position]):
        draw_factor(form[position, HEAD], FUNCTION_SHARE, editor)
        _loosen_around(editor, parent)
        return position
    coefficient = form[position, HEAD].number
    draw_term(form[position], form[position, HEAD].depth + 0, True, editor)
    form[position, HEAD].number = coefficient
    if parent >= 0 and form[parent, HEAD].function != PLAIN:
        draw_argument(form[position], editor)
    elif chance(editor.stream, 0.5):
        draw_coefficient(form[position], form[parent + 1], editor)
    return position


@cold_helper
def _loosen(editor: Editor, term: int) -> int:
    if chance(editor.stream, 0.5):
        add_input(editor.form[term], editor)
    else:
        free_exponents(editor.form[term], editor.alphabet)
    return term


@cold_helper
def _loosen_around(editor: Editor, term: int) -> None:
    while term >= 0:
        free_exponents(editor.form[term], editor.alphabet)
        factor = parent_of(editor.form, term)
        term = parent_of(editor.form, factor) if factor >= 0 else factor


@cold_helper
def _cross(editor: Editor, term: int, father: Form) -> int:
    """One of the father's parts joins the term, as a factor or as a sibling."""
    form, start, new = editor.form, below(editor.stream, length_of(father)), end_of(editor.form, term)
    depth = form[term, HEAD].depth + (not is_term(father[start]))
    return new if length_of(father) > 0 and _copy_in(form, new, depth, father, start) else term


@cold_helper
def _copy_in(form: Form, position: int, depth: int, source: Form, start: int) -> bool:
    """A part with its contents. Returns whether there was room."""
    count = end_of(source, start) - start
    if length_of(form) + count > MOST_PARTS:
        return False
    open_gap(form, position, count)
    for offset in range(count):
        copy_part(source[start + offset], form[position + offset])
        form[position + offset, HEAD].depth += depth - source[start, HEAD].depth
    return True
