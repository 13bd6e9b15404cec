"""Edits that give a form a new shape. Each acts at a position, and returns where the next might go on."""

import numpy as np

from gpc.codegen.kernels import helper, subroutine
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
)
from gpc.representations.randomness import below, chance, weighted

_ADD_TERM, _ADD_FACTOR, _ENCLOSE, _REDRAW, _LOOSEN, _CROSS = range(6)
_SHARES = {_ADD_TERM: 27, _ADD_FACTOR: 33, _ENCLOSE: 8, _REDRAW: 17, _LOOSEN: 8, _CROSS: 7}
_CUMULATIVE_SHARES = np.cumsum(list(_SHARES.values())) / sum(_SHARES.values())
_MOST_NEW_PARTS = 3
_LOOSENING_CHANCE = 0.5  # for the terms around a change, whose exponents had made up for its absence


@subroutine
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
        return _add_term(editor, term)
    if kind == _ADD_FACTOR:
        return _add_factor(editor, term)
    return _enclose(editor, term) if kind == _ENCLOSE else _cross(editor, term, father)


@helper
def _add_term(editor: Editor, sibling: int) -> int:
    form, new = editor.form, end_of(editor.form, sibling)
    open_gap(form, new, 1)
    if chance(editor.stream, 0.3):
        copy_part(form[sibling], form[new])
        for _ in range(1 + below(editor.stream, 2)):
            add_input(form[new], editor)
    else:
        draw_term(form[new], form[sibling, HEAD].depth + 0, True, editor)
    draw_coefficient(form[new], form[sibling], editor)
    return new


@helper
def _add_factor(editor: Editor, term: int) -> int:
    form, factor, first, second = editor.form, term + 1, term + 2, term + 3
    depth = form[term, HEAD].depth + 1
    open_gap(form, factor, 2)
    clear(form[factor], depth)
    draw_factor(form[factor, HEAD], editor)
    draw_term(form[first], depth + 1, False, editor)
    if form[factor, HEAD].function != PLAIN:
        draw_argument(form[first], editor)
        return _add_term(editor, first) if chance(editor.stream, 0.25) else first
    if chance(editor.stream, 0.7):
        clear(form[first], depth + 1)
    open_gap(form, second, 1)
    draw_term(form[second], depth + 1, False, editor)
    draw_coefficient(form[second], form[first], editor)
    return second


@helper
def _enclose(editor: Editor, term: int) -> int:
    """The term's whole sum becomes the inside of a factor."""
    form, depth = editor.form, editor.form[term, HEAD].depth + 0
    parent = parent_of(form, term)
    start, stop = parent + 1, length_of(form) if parent < 0 else end_of(form, parent)
    open_gap(form, start, 2)
    clear(form[start], depth)
    clear(form[start + 1], depth + 1)
    factor = form[start + 1, HEAD]
    draw_factor(factor, editor)
    for position in range(start + 2, stop + 2):
        if form[position, HEAD].depth == depth and factor.function == PLAIN:  # each term keeps its trend
            for slot in form[position, FIRST_EXPONENT:]:
                slot.number /= factor.number
        form[position, HEAD].depth += 2
    return start


@helper
def _redraw(editor: Editor, position: int) -> int:
    form, parent = editor.form, parent_of(editor.form, position)
    if not is_term(form[position]):
        draw_factor(form[position, HEAD], editor)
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


@helper
def _loosen(editor: Editor, term: int) -> int:
    if chance(editor.stream, 0.5):
        add_input(editor.form[term], editor)
    else:
        free_exponents(editor.form[term], editor.alphabet)
    return term


@subroutine
def _loosen_around(editor: Editor, term: int) -> None:
    while term >= 0:
        free_exponents(editor.form[term], editor.alphabet)
        factor = parent_of(editor.form, term)
        term = parent_of(editor.form, factor) if factor >= 0 else factor


@helper
def _cross(editor: Editor, term: int, father: Form) -> int:
    """One of the father's parts joins the term, as a factor or as a sibling."""
    form, start = editor.form, below(editor.stream, length_of(father))
    count = end_of(father, start) - start
    if length_of(father) == 0 or length_of(form) + count > MOST_PARTS:
        return term
    new, depth = end_of(form, term), form[term, HEAD].depth + (not is_term(father[start]))
    open_gap(form, new, count)
    for offset in range(count):
        copy_part(father[start + offset], form[new + offset])
        form[new + offset, HEAD].depth += depth - father[start, HEAD].depth
    return new
