"""Numbers, comments and functions as C text."""

import math
import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gpc.codegen.emit import infix
from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT32, FLOAT64, FloatFormat

_WITHIN_COMMENT_MARK_OR_TRIGRAPH = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)")
_LINE_WIDTH = 96


class NumberType(NamedTuple):
    name: str
    suffix: str  # of its literals and library functions
    form: FloatFormat | None

    def magnitude(self, magnitude: float) -> str:
        """The shortest literal that a compiler reads as the constant, once rounded to the type."""
        if self.form is None:
            return str(int(magnitude))
        if not math.isfinite(magnitude):
            macro = "NAN" if math.isnan(magnitude) else "INFINITY"
            return macro if self.form == FLOAT32 else f"({self.name}){macro}"
        if not self.form.holds(magnitude):
            raise InputError(f"the constant {magnitude!r} is outside the range of float32; export as float64")
        return self.rounded(magnitude)

    def rounded(self, number: float) -> str:
        """A literal for the nearest finite number of the type."""
        if self.form is None:
            return str(int(number))
        largest = float(np.finfo(self.form.dtype).max)
        digits = np.format_float_scientific(self.form.dtype.type(min(max(number, -largest), largest)))
        return f"{float(digits)!r}{self.suffix}"

    def expression(self, number: float) -> infix.Expression:
        return infix.number(number, self.magnitude)


WHOLE = NumberType("int32_t", "", None)
NUMBER_TYPES = {
    FLOAT32: NumberType("float", "f", FLOAT32),
    FLOAT64: NumberType("double", "", FLOAT64),
    None: WHOLE,
}


class Function(NamedTuple):
    signature: str
    lines: Iterable[str]

    def __str__(self) -> str:
        body = [line if line.startswith("#") or not line else f"    {line}" for line in self.lines]
        return "\n".join([self.signature, "{", *body, "}"])


class Body(NamedTuple):
    """The exported function's statements, and the definitions that go before it."""

    definitions: list[str]
    lines: list[str]
    columns: list[int]  # the inputs that are read


def comment_text(text: str) -> str:
    """Printable text as ASCII that can neither end a comment nor draw a warning."""
    return _WITHIN_COMMENT_MARK_OR_TRIGRAPH.sub(r"\\", text.encode("ascii", "backslashreplace").decode())


def comment(text: str) -> str:
    return (
        "/* "
        + "\n * ".join(map(comment_text, textwrap.wrap(text, _LINE_WIDTH, break_long_words=False)))
        + " */"
    )
