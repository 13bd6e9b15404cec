"""A form is a sum of terms. A term is `c * x1**a1 * x2**a2 ...` times any factors `f(sum)**power`.

Its parts lie in prefix order, terms at even depths and factors at odd ones. A part is a line of slots: a head
with the coefficient or the power, and for a term an exponent for each input. A number is either free, and
then fitted, or a fixed multiple of a half.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Flags, Floats, Indexes
from gpc.codegen.kernels import helper, subroutine
from gpc.codegen.operators import ARITY, BY_NAME, OPCODES

SLOT = np.dtype([("number", "f8"), ("depth", "i2"), ("function", "i2"), ("is_free", "?")], align=True)
Forms = NDArray[np.void]
Form = NDArray[np.void]
Part = NDArray[np.void]

HEAD, FIRST_EXPONENT = 0, 1
END = -1  # in place of a depth
PLAIN = -1  # in place of a factor's function
MOST_PARTS = 14
LARGEST_FIXED = 8

_POWERS = ("neg", "square", "cube", "sqrt")  # which a form has no need to call


class Alphabet(NamedTuple):
    """What forms are made of. They see each input divided by a typical magnitude."""

    functions: Indexes
    has_roots: bool
    is_nonnegative: Flags  # by input: it can have any positive exponent
    is_nonzero: Flags  # throughout its range
    log_scales: Floats

    @classmethod
    def of(cls, operators: Sequence[str], X: Floats, calls: Iterable[int] = ()) -> Alphabet:
        functions = [OPCODES[name] for name in operators if BY_NAME[name].arity == 1 and name not in _POWERS]
        functions += [opcode for opcode in calls if ARITY[opcode] == 1]
        low, high = X.min(axis=0), X.max(axis=0)
        log_scales = np.array([np.median(np.log(np.abs(x[x != 0]))) if x.any() else 0.0 for x in X.T])
        return cls(
            np.array(functions, np.int64), "sqrt" in operators, low >= 0, (low > 0) | (high < 0), log_scales
        )


def are_sound(forms: Forms, alphabet: Alphabet) -> bool:
    """Whether native code can take them."""
    heads = forms[:, :, HEAD]
    depths, is_part = heads["depth"], np.logical_and.accumulate(heads["depth"] != END, axis=1)
    steps, is_factor = np.diff(depths, axis=1, append=END), is_part & (depths % 2 == 1)
    is_fixed = ~forms["is_free"] & is_part[:, :, None]
    is_fixed[:, :, HEAD] &= is_factor
    return bool(
        (depths[:, 0] == 0).all()
        and not is_part[:, -1].any()
        and (depths >= END).all()
        and (steps[is_part] <= 1).all()
        and (steps[is_factor] == 1).all()
        and np.isin(heads["function"][is_factor], [PLAIN, *alphabet.functions]).all()
        and (np.abs(forms["number"][is_fixed]) <= 2 * LARGEST_FIXED).all()
    )


@helper
def is_term(part: Part) -> bool:
    return bool(part[HEAD].depth % 2 == 0)


@subroutine
def end_of(form: Form, position: int) -> int:
    """Of a part with all that it contains."""
    stop = position + 1
    while form[stop, HEAD].depth > form[position, HEAD].depth:
        stop += 1
    return stop


@subroutine
def length_of(form: Form) -> int:
    length = 0
    while form[length, HEAD].depth != END:
        length += 1
    return length


@subroutine
def parent_of(form: Form, position: int) -> int:
    """-1 for a term of the outermost sum."""
    parent = position - 1
    while parent >= 0 and form[parent, HEAD].depth >= form[position, HEAD].depth:
        parent -= 1
    return parent


@subroutine
def complexity(form: Form) -> int:
    """A free number counts more than a fixed one, and an exponent of zero not at all."""
    total = 0
    for position in range(length_of(form)):
        part = form[position]
        total += (
            1
            if is_term(part)
            else 1 + 2 * part[HEAD].is_free + (part[HEAD].function != PLAIN and part[HEAD].number != 1)
        )
        for slot in part[FIRST_EXPONENT:]:
            total += 2 if slot.is_free else slot.number != 0
    return total
