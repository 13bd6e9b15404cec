"""sympy's expressions. sympy itself is loaded only when one is imported."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gpc.codegen.errors import InputError
from gpc.codegen.names import check_names
from gpc.importing.assembly import model_of
from gpc.model import Model


def from_sympy(expression: Any, inputs: Sequence[str] | None = None) -> Model:
    """An expression, or `Eq(target, expression)`. The inputs default to its symbols, sorted by name.

    >>> from sympy.abc import x, y
    >>> print(from_sympy(y + 2 * x**2))
    2*x**2 + y
    """
    import sympy

    from gpc.importing.sympy_cases import CaseLowering

    if not isinstance(expression, sympy.Basic):
        raise InputError(
            f"expected a sympy expression, not {type(expression).__name__}; text goes to Model.from_formula"
        )
    target = None
    if isinstance(expression, sympy.Eq) and expression.lhs.is_Symbol:
        target, expression = expression.lhs.name, expression.rhs
    try:
        names = check_names(_sorted_names(expression) if inputs is None else inputs)
        lowering = CaseLowering(names)
        result = lowering.value(expression)
    except RecursionError:
        raise InputError("the expression is nested too deeply") from None
    return replace(model_of(lowering.builder, result, names), target=target)


def _sorted_names(expression: Any) -> list[str]:
    """`x2` comes before `x10`."""
    names = sorted({symbol.name for symbol in expression.free_symbols})
    return sorted(names, key=lambda name: re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name))
