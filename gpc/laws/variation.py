"""New forms from old ones."""

import numpy as np

from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.kernels import cold_helper, kernel
from gpc.laws.forms import END, HEAD, MOST_PARTS, SLOT, Alphabet, Form, Forms, complexity, length_of
from gpc.laws.growing import grow
from gpc.laws.parts import Editor, clear, copy_part, find_motif, free_exponents, remove
from gpc.laws.tidying import round_all, settle, tidy
from gpc.representations.randomness import Streams, below, chance

_NEWCOMERS, _TIDY_FIRST = 0.3, 0.3
_WITH_A_MOTIF, _MOTIF_SHARE = 0.5, 0.8
_FURTHER_EDIT, _SAME_PLACE = 0.3, 0.5


def blank_forms(count: int, alphabet: Alphabet) -> Forms:
    forms = np.zeros((count, MOST_PARTS + 1, 1 + len(alphabet.log_scales)), SLOT)
    forms["depth"] = END
    return forms


def vary(forms: Forms, fathers: Forms, alphabet: Alphabet, tidying_share: float, streams: Streams) -> Indexes:
    """In place; a blank form is made anew. Returns the complexities."""
    complexities, motif = np.empty(len(forms), np.int64), np.empty(len(alphabet.log_scales))
    _vary_each(forms, fathers, alphabet, tidying_share, streams, motif, complexities)
    return complexities


def round_exponents(forms: Forms, alphabet: Alphabet, reaches: Floats) -> Indexes:
    """In place, those that are within a form's reach of a simple value. Returns the complexities."""
    complexities = np.empty(len(forms), np.int64)
    _round_each(forms, alphabet, reaches, complexities)
    return complexities


@kernel
def _round_each(forms: Forms, alphabet: Alphabet, reaches: Floats, complexities: Indexes) -> None:
    for index in range(len(forms)):
        round_all(forms[index], reaches[index], alphabet)
        settle(forms[index], alphabet)
        complexities[index] = complexity(forms[index])


@kernel
def _vary_each(
    forms: Forms,
    fathers: Forms,
    alphabet: Alphabet,
    tidying_share: float,
    streams: Streams,
    motif: Floats,
    complexities: Indexes,
) -> None:
    for index in range(len(forms)):
        form, stream = forms[index], streams[index]
        has_motif = length_of(form) > 0 and chance(stream, _WITH_A_MOTIF) and find_motif(form, stream, motif)
        editor = Editor(form, alphabet, stream, motif, _MOTIF_SHARE * has_motif)
        if length_of(form) > 0 and chance(stream, tidying_share):
            tidy(editor, _anywhere(editor))
            while chance(stream, _FURTHER_EDIT):
                tidy(editor, _anywhere(editor))
        else:
            _reshape(editor, fathers[index])
        settle(form, alphabet)
        complexities[index] = complexity(form)


@cold_helper
def _reshape(editor: Editor, father: Form) -> None:
    stream, edits = editor.stream, 1
    if length_of(editor.form) == 0:
        edits = below(stream, 3)
        _start_again(editor)
    elif chance(stream, _NEWCOMERS):
        edits += chance(stream, 0.4)
        _start_again(editor)
    elif chance(stream, _TIDY_FIRST):
        tidy(editor, _anywhere(editor))
    position = _anywhere(editor)
    while edits > 0:
        position = grow(editor, position, father)
        position = position if chance(stream, _SAME_PLACE) else _anywhere(editor)
        edits -= not chance(stream, _FURTHER_EDIT)


@cold_helper
def _start_again(editor: Editor) -> None:
    """From one bare term: one of the outermost, or the number 1."""
    form, term = editor.form, _anywhere(editor)
    while form[term, HEAD].depth > 0:
        term -= 1
    copy_part(form[term], form[0])
    remove(form, min(1, length_of(form)), length_of(form))
    if length_of(form) == 0 or chance(editor.stream, 0.3):
        clear(form[0], 0)
    if chance(editor.stream, 0.7):
        free_exponents(form[0], editor.alphabet)


@cold_helper
def _anywhere(editor: Editor) -> int:
    return below(editor.stream, length_of(editor.form))
