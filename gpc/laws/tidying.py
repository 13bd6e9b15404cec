"""Edits that make a form simpler, and leave its values much as they were."""

import numpy as np

from gpc.codegen.kernels import cold_helper, helper
from gpc.codegen.passes.writing import Record
from gpc.laws.forms import (
    FIRST_EXPONENT,
    HEAD,
    LARGEST_FIXED,
    PLAIN,
    Alphabet,
    Form,
    Part,
    end_of,
    is_term,
    length_of,
    parent_of,
)
from gpc.laws.parts import Editor, fix, free_exponents, remove
from gpc.representations.randomness import below, chance, uniform, weighted

_ROUND_ALL, _ROUND_PART, _ROUND_ONE, _DROP, _REGAUGE = range(5)
_SHARES = {_ROUND_ALL: 20, _ROUND_PART: 20, _ROUND_ONE: 15, _DROP: 25, _REGAUGE: 20}
_CUMULATIVE_SHARES = np.cumsum(list(_SHARES.values())) / sum(_SHARES.values())


@cold_helper
def tidy(editor: Editor, position: int) -> None:
    form, stream = editor.form, editor.stream
    kind, reach = weighted(stream, _CUMULATIVE_SHARES), uniform(stream) ** 2 / 2
    if kind == _DROP:
        _drop(editor, position)
    elif kind == _ROUND_ONE:
        _round_one(form[position], editor)
    elif kind == _ROUND_PART:
        _round_part(form[position], reach, editor.alphabet)
    elif kind == _REGAUGE:
        _regauge(editor, position)
    if kind == _ROUND_ALL or (kind == _REGAUGE and chance(stream, 0.5)):
        round_all(form, reach / 2, editor.alphabet)


@cold_helper
def round_all(form: Form, reach: float, alphabet: Alphabet) -> None:
    for position in range(length_of(form)):
        _round_part(form[position], reach, alphabet)


@cold_helper
def settle(form: Form, alphabet: Alphabet) -> None:
    """Free the numbers that cannot be fixed, and round those that cannot be free. Needless brackets go."""
    for position in range(length_of(form) - 2, 0, -1):
        if _is_needless(form, position):
            _dissolve(form, position)
    for position in range(length_of(form)):
        for column in range(len(alphabet.is_nonnegative)):
            slot = form[position, FIRST_EXPONENT + column]
            if not np.isfinite(slot.number):
                fix(slot, 0.0)
            elif alphabet.is_nonnegative[column]:
                slot.is_free |= not _can_be_fixed(slot, alphabet.has_roots)
            else:
                fix(slot, min(max(np.rint(slot.number), -LARGEST_FIXED), LARGEST_FIXED))
        head = form[position, HEAD]
        if not is_term(form[position]):
            head.is_free |= head.number == 0 or not _can_be_fixed(head, alphabet.has_roots)


@helper
def _can_be_fixed(slot: Record, has_roots: bool) -> bool:
    steps = slot.number * (1 + has_roots)
    return bool(steps == np.rint(steps) and abs(slot.number) <= LARGEST_FIXED)


@cold_helper
def _round_part(part: Part, reach: float, alphabet: Alphabet) -> None:
    for slot in part[FIRST_EXPONENT if is_term(part) else HEAD :]:
        whole, half = np.rint(slot.number), np.rint(2 * slot.number) / 2
        if abs(slot.number - whole) <= reach:
            fix(slot, whole)
        elif alphabet.has_roots and abs(slot.number - half) <= reach / 2:
            fix(slot, half)


@helper
def _round_one(part: Part, editor: Editor) -> None:
    if not is_term(part):
        fix(part[HEAD], np.rint(part[HEAD].number + uniform(editor.stream) - 0.5))
        return
    for _ in range(len(part)):
        slot = part[FIRST_EXPONENT + below(editor.stream, len(part) - FIRST_EXPONENT)]
        if slot.is_free or slot.number != 0:
            fix(slot, np.rint(slot.number) if slot.is_free and chance(editor.stream, 0.5) else 0.0)
            return


@helper
def _drop(editor: Editor, position: int) -> None:
    """A sum's only term takes its factor along."""
    form, parent = editor.form, parent_of(editor.form, position)
    if is_term(form[position]) and _is_alone(form, position):
        if parent < 0:
            return
        position, parent = parent, parent_of(form, parent)
    was_factor = not is_term(form[position])
    remove(form, position, end_of(form, position))
    if was_factor and chance(editor.stream, 0.5):
        free_exponents(form[parent], editor.alphabet)


@helper
def _is_needless(form: Form, position: int) -> bool:
    head = form[position, HEAD]
    return bool(
        head.depth > 0
        and not is_term(form[position])
        and head.function == PLAIN
        and _is_alone(form, position + 1)
    )


@cold_helper
def _is_alone(form: Form, term: int) -> bool:
    return bool(
        parent_of(form, term) == term - 1 and form[end_of(form, term), HEAD].depth != form[term, HEAD].depth
    )


@helper
def _dissolve(form: Form, factor: int) -> None:
    outer, inner, power = form[parent_of(form, factor)], form[factor + 1], form[factor, HEAD].number
    outer[HEAD].number *= abs(inner[HEAD].number) ** power * (
        -1 if inner[HEAD].number < 0 and power % 2 else 1
    )
    for place in range(FIRST_EXPONENT, len(outer)):
        outer[place].number += power * inner[place].number
        outer[place].is_free |= inner[place].is_free
    for position in range(factor + 2, end_of(form, factor)):
        head = form[position, HEAD]
        head.number *= power if head.depth == inner[HEAD].depth + 1 else 1
        head.depth -= 2
    remove(form, factor, factor + 2)


@helper
def _regauge(editor: Editor, position: int) -> None:
    """Move powers of inputs into or out of a plain factor, so that one term is rid of them."""
    form = editor.form
    is_inside = is_term(form[position])
    factor = parent_of(form, position) if is_inside else position
    if factor < 0 or form[factor, HEAD].function != PLAIN:
        return
    outer, power = form[parent_of(form, factor)], form[factor, HEAD].number
    rid, share = form[position] if is_inside else outer, 1.0 if chance(editor.stream, 0.5) else 0.4
    for place in range(FIRST_EXPONENT, len(rid)):
        if chance(editor.stream, share):
            shift, is_free = rid[place].number * (1 if is_inside else -1 / power), rid[place].is_free
            _shift(outer[place], power * shift, is_free)
            for inner in range(factor + 1, end_of(form, factor)):
                if form[inner, HEAD].depth == form[factor, HEAD].depth + 1:
                    _shift(form[inner, place], -shift, is_free)
            fix(rid[place], 0.0)


@helper
def _shift(slot: Record, change: float, is_free: bool) -> None:
    slot.number += change
    slot.is_free |= is_free
