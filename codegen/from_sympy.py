"""Lowering a sympy expression to the IR, with as few printed nodes as its terms allow."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

import sympy

from gpc.codegen.builder import Builder
from gpc.codegen.emit.symbolic import Expr
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs
from gpc.codegen.names import printable
from gpc.codegen.operators import ADD, BY_NAME, DIV, MUL, NEG, OPCODES, SUB

_SHORT_DIGITS, _LONG_DIGITS = 6, 12
_SYMPY_NAMES = {"Abs": "abs", "Min": "min", "Max": "max"}


class _Term(NamedTuple):
    """`coefficient*sum(parts)`, or the bare number if there are no parts."""

    coefficient: float
    parts: Sequence[Expr]


def from_sympy(expression: Expr, inputs: Sequence[str]) -> Programs:
    """Symbols and functions are matched by name, so `Function("pdiv")` stands for that operator."""
    lowering = Lowering(inputs, Builder())
    try:
        return lowering.builder.finish(lowering.value(expression))
    except RecursionError:
        raise InputError("the expression is nested too deeply") from None


class Lowering:
    """A subclass can extend `call` to functions that are not operators."""

    def __init__(self, inputs: Sequence[str], builder: Builder) -> None:
        self.columns = {name: column for column, name in enumerate(inputs)}
        self.builder = builder
        self.known: dict[Expr, int] = {}

    def value(self, expression: Expr) -> int:
        if expression.is_Atom and not expression.is_Symbol:
            return self.builder.constant(_float(expression))
        if expression not in self.known:
            self.known[expression] = self._lower(expression)
        return self.known[expression]

    def _lower(self, expression: Expr) -> int:
        if expression.is_Symbol:
            if expression.name not in self.columns:
                raise InputError(f"{expression.name!r} is not one of the inputs")
            return self.builder.input(self.columns[expression.name])
        if expression.is_Add:
            return self._sum(_terms(expression.args))
        if expression.is_Mul or expression.is_Pow:
            coefficient, rest = expression.as_coeff_Mul()
            return self._product(_float(coefficient), sympy.Mul.make_args(rest))
        return self.call(expression)

    def call(self, expression: Expr) -> int:
        name, arguments = _as_call(expression)
        operands = [self.value(argument) for argument in arguments]
        if BY_NAME[name].arity == 1:
            return self.builder.apply(OPCODES[name], *operands)
        return self._chain(OPCODES[name], operands)

    def _sum(self, terms: list[_Term]) -> int:
        # Only the first term pays for a minus sign, and only if no number can carry it.
        first = min(
            terms, key=lambda term: (term.coefficient < 0, term.coefficient == -1 and bool(term.parts))
        )
        terms.remove(first)
        total = self._term(first)
        for coefficient, parts in terms:
            term = self._term(_Term(abs(coefficient), parts))
            total = self.builder.apply(SUB if coefficient < 0 else ADD, total, term)
        return total

    def _term(self, term: _Term) -> int:
        if len(term.parts) > 1:
            return self._product(term.coefficient, [sympy.Add(*term.parts)])
        return self._product(term.coefficient, sympy.Mul.make_args(term.parts[0]) if term.parts else [])

    def _product(self, coefficient: float, factors: Sequence[Expr]) -> int:
        powers = [factor.args if factor.is_Pow else (factor, sympy.S.One) for factor in factors]
        above = [self._power(base, exponent) for base, exponent in powers if not _is_negative(exponent)]
        below = [self._power(base, -exponent) for base, exponent in powers if _is_negative(exponent)]
        if above and (divisor := _short_reciprocal(coefficient)) and (coefficient > 0 or not below):
            below, coefficient = [self.builder.constant(divisor), *below], 1.0
        if not above or abs(coefficient) != 1:
            above.insert(0, self.builder.constant(coefficient))
        elif coefficient < 0:
            above[0] = self.builder.apply(NEG, above[0])
        numerator = self._chain(MUL, above)
        return self.builder.apply(DIV, numerator, self._chain(MUL, below)) if below else numerator

    def _power(self, base: Expr, exponent: Expr) -> int:
        if exponent is sympy.S.Half:
            return self.builder.apply(OPCODES["sqrt"], self.value(base))
        if exponent.is_Number:
            return self.builder.power(self.value(base), self.value(exponent))
        return self.builder.apply(OPCODES["pow"], self.value(base), self.value(exponent))

    def _chain(self, op: int, operands: Sequence[int]) -> int:
        return reduce(partial(self.builder.apply, op), operands)


def _terms(addends: Sequence[Expr]) -> list[_Term]:
    """Numbers last, and terms whose coefficients differ only in sign joined: `2.5*(a - b)`."""
    alone: list[_Term] = []
    groups: dict[float, list[_Term]] = {}
    for addend in addends:
        number, rest = addend.as_coeff_Mul()
        term = _Term(_float(number), [] if rest is sympy.S.One else [rest])
        can_join = term.parts and abs(term.coefficient) != 1
        (groups.setdefault(abs(term.coefficient), []) if can_join else alone).append(term)
    return sorted([*map(_joined, groups.values()), *alone], key=lambda term: not term.parts)


def _joined(terms: Sequence[_Term]) -> _Term:
    common = max(term.coefficient for term in terms)
    return _Term(common, [part if coefficient == common else -part for coefficient, (part,) in terms])


def _short_reciprocal(number: float) -> float | None:
    """So that `x/420` is not written as `0.002380952380952381*x`."""
    if number == 0 or float(f"{number:.{_LONG_DIGITS}g}") == number:
        return None
    divisor = float(f"{1 / number:.{_SHORT_DIGITS}g}")
    return divisor if 1 / divisor == number else None


def _is_negative(exponent: Expr) -> bool:
    return bool(exponent.is_Number and exponent.is_negative)


def _float(number: Expr) -> float:
    value = float(number) if number.is_Number or number.is_NumberSymbol else math.nan
    if not math.isfinite(value) or (value == 0 and not number.is_zero):
        raise InputError("the expression holds a number that is not a finite float64")
    return value


def _as_call(expression: Expr) -> tuple[str, Sequence[Expr]]:
    name = _SYMPY_NAMES.get(type(expression).__name__, type(expression).__name__)
    if name not in BY_NAME:
        raise InputError(f"unknown operator {printable(name)!r}")
    if len(expression.args) != BY_NAME[name].arity and not isinstance(expression, sympy.Min | sympy.Max):
        raise InputError(f"{name} takes {BY_NAME[name].arity} argument(s), not {len(expression.args)}")
    return name, expression.args
