"""New forms from old ones."""

import numpy as np

from gpc.codegen.ir import Indexes
from gpc.codegen.kernels import helper, kernel
from gpc.laws.forms import END, MOST_PARTS, SLOT, Alphabet, Form, Forms, complexity, length_of
from gpc.laws.growing import grow
from gpc.laws.parts import Editor, clear, free_exponents, remove
from gpc.laws.tidying import settle, tidy
from gpc.representations.randomness import Streams, below, chance

_NEWCOMERS = 0.15
_FURTHER_EDIT, _SAME_PLACE = 0.35, 0.5


def blank_forms(count: int, alphabet: Alphabet) -> Forms:
    forms = np.zeros((count, MOST_PARTS + 1, 1 + len(alphabet.log_scales)), SLOT)
    forms["depth"] = END
    return forms


def vary(forms: Forms, fathers: Forms, alphabet: Alphabet, tidying_share: float, streams: Streams) -> Indexes:
    """In place; a blank form is made anew. Returns the complexities."""
    complexities = np.empty(len(forms), np.int64)
    _vary_each(forms, fathers, alphabet, tidying_share, streams, complexities)
    return complexities


@kernel
def _vary_each(
    forms: Forms,
    fathers: Forms,
    alphabet: Alphabet,
    tidying_share: float,
    streams: Streams,
    complexities: Indexes,
) -> None:
    for index in range(len(forms)):
        editor = Editor(forms[index], alphabet, streams[index])
        if length_of(editor.form) > 0 and chance(editor.stream, tidying_share):
            tidy(editor, _anywhere(editor))
            while chance(editor.stream, _FURTHER_EDIT):
                tidy(editor, _anywhere(editor))
        else:
            _reshape(editor, fathers[index])
        settle(editor)
        complexities[index] = complexity(editor.form)


@helper
def _reshape(editor: Editor, father: Form) -> None:
    form, stream, edits = editor.form, editor.stream, 1
    if length_of(form) == 0 or chance(stream, _NEWCOMERS):
        edits = below(stream, 3) + (length_of(form) > 0)
        remove(form, 0, length_of(form))
        clear(form[0], 0)
        if chance(stream, 0.7):
            free_exponents(form[0], editor.alphabet)
    elif chance(stream, 0.2):
        tidy(editor, _anywhere(editor))
    position = _anywhere(editor)
    while edits > 0:
        position = grow(editor, position, father)
        position = position if chance(stream, _SAME_PLACE) else _anywhere(editor)
        edits -= not chance(stream, _FURTHER_EDIT)


@helper
def _anywhere(editor: Editor) -> int:
    return below(editor.stream, length_of(editor.form))
