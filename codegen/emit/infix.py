"""Infix expressions for formulas and source code, with the fewest brackets that keep their meaning."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gpc.codegen.ir import Instruction, Programs, instructions, outputs_of
from gpc.codegen.limits import SIZE_CEILING
from gpc.codegen.operators import CONSTANT, INPUT, NEG, Binding, Symbol

_OPPOSITE_SIGN = {" + ": " - ", " - ": " + "}


class Expression(NamedTuple):
    """Text in pieces. Operands are shared, not copied, so even a vast expression is cheap until rendered."""

    pieces: tuple[str | Expression, ...]
    binding: Binding
    size: int = 1
    without_minus: Expression | None = None  # the exact negative, where dropping a minus sign gives it


def distinct_values(program: Programs) -> tuple[list[Instruction], list[int]]:
    """The code and outputs with each repeated value named by its first copy, and signs joined to numbers.

    Printers need this to see powers and temporaries, and cannot wait for the native passes to load.
    """
    code: list[Instruction] = []
    numbers: list[int] = []
    seen: dict[object, int] = {}
    for step in instructions(program):
        if step.op in (INPUT, CONSTANT):
            step = step._replace(left=0, right=0)
        elif step.op == NEG and (operand := code[numbers[step.left]]).op == CONSTANT:
            step = operand._replace(constant=-operand.constant)
        else:
            step = Instruction(step.op, numbers[step.left], numbers[step.right])
        numbers.append(seen.setdefault((*step[:-1], step.constant.hex()), len(code)))
        if numbers[-1] == len(code):
            code.append(step)
    return code, [numbers[output] for output in outputs_of(program, 0)]


def atom(text: str) -> Expression:
    return Expression((text,), Binding.ATOM)


def number(value: float, spell_magnitude: Callable[[float], str]) -> Expression:
    magnitude = atom(spell_magnitude(abs(value)))
    if math.isnan(value) or math.copysign(1.0, value) > 0:
        return magnitude
    return Expression(("-", magnitude), Binding.SIGN, without_minus=magnitude)


def call(name: str, operands: Sequence[Expression]) -> Expression:
    separated = [piece for operand in operands for piece in (", ", operand)]
    return _node((name, "(", *separated[1:], ")"), Binding.ATOM, operands)


def operation(symbol: Symbol, operands: Sequence[Expression]) -> Expression:
    """Minus signs cancel or move only where that changes no bit: `a + -2*b` is `a - 2*b`."""
    if len(operands) == 1:
        return operands[0].without_minus or _negative(symbol, operands[0])
    left, right = operands
    if symbol.binding == Binding.SUM and right.without_minus:
        return operation(Symbol(_OPPOSITE_SIGN[symbol.sign], Binding.SUM), (left, right.without_minus))
    if symbol.binding == Binding.PRODUCT:
        return _product(symbol, left, right)
    return _between(symbol, left, right)


def render(expression: Expression) -> str:
    texts = []
    pending: list[str | Expression] = [expression]
    while pending:
        piece = pending.pop()
        if isinstance(piece, str):
            texts.append(piece)
        else:
            pending.extend(reversed(piece.pieces))
    return "".join(texts)


def _negative(symbol: Symbol, operand: Expression) -> Expression:
    return _node((symbol.sign, *_bracketed(operand, symbol.binding)), symbol.binding, [operand], operand)


def _product(symbol: Symbol, left: Expression, right: Expression) -> Expression:
    if left.without_minus and right.without_minus:
        return _between(symbol, left.without_minus, right.without_minus)
    if left.without_minus or right.without_minus:
        positive = _between(symbol, left.without_minus or left, right.without_minus or right)
        return _between(symbol, left, right, positive)
    return _between(symbol, left, right)


def _between(
    symbol: Symbol, left: Expression, right: Expression, without_minus: Expression | None = None
) -> Expression:
    # A power groups from the right, and its exponent may carry a sign. All else groups from the left.
    is_power = symbol.binding == Binding.POWER
    left_needs, right_needs = (
        (Binding.ATOM, Binding.SIGN) if is_power else (symbol.binding, symbol.binding + 1)
    )
    pieces = (*_bracketed(left, left_needs), symbol.sign, *_bracketed(right, right_needs))
    return _node(pieces, symbol.binding, (left, right), without_minus)


def _bracketed(operand: Expression, needed: int) -> tuple[str | Expression, ...]:
    return (operand,) if operand.binding >= needed else ("(", operand, ")")


def _node(
    pieces: tuple[str | Expression, ...],
    binding: Binding,
    operands: Sequence[Expression],
    without_minus: Expression | None = None,
) -> Expression:
    size = min(1 + sum(operand.size for operand in operands), SIZE_CEILING)
    return Expression(pieces, binding, size, without_minus)
