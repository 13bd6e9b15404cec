"""A program as MathML, in which users' names are only ever text.

It typesets the printed formula, so powers, signs and the order of terms are those of `str(model)`.
"""

import ast
import html
import math
import re
from collections.abc import Sequence

from gpc.codegen.emit.formula import format_formula, format_number
from gpc.codegen.ir import Programs
from gpc.codegen.names import printable

LARGEST_TYPESET_SIZE = 200  # Python's parser nests no more brackets than this
_LONG_FACTOR = 5  # nodes

_NEGATIVE = '<mo form="prefix" lspace="0" rspace="0">&#x2212;</mo>'
_TIMES = '<mo lspace="0.1em" rspace="0.1em">&#x22C5;</mo>'
_SIGNS: dict[type, str] = {ast.Add: '<mo form="infix">+</mo>', ast.Sub: '<mo form="infix">&#x2212;</mo>'}


def format_mathml(program: Programs, inputs: Sequence[str], target: str | None = None) -> str:
    """A `math` element for each of the outermost terms and factors: browsers break no line inside one."""
    stand_ins = {f"x{column}": name for column, name in enumerate(inputs)}
    formula = ast.parse(format_formula(program, list(stand_ins)), mode="eval").body
    pieces = _Typesetter(stand_ins).pieces(formula)
    start = [] if target is None else [_name(target) + '<mo form="infix">=</mo>']
    return "<wbr>".join(f'<math displaystyle="true">{_row(part)}</math>' for part in [*start, *pieces])


class _Typesetter:
    def __init__(self, names: dict[str, str]) -> None:
        self._names = names

    def pieces(self, node: ast.expr) -> list[str]:
        """A line may break between them. Of the factors, only long ones start a piece."""
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                first, *rest = self._operand(right)
                return [*self.pieces(left), _SIGNS[type(sign)] + first, *rest]
            case ast.BinOp(left, ast.Mult(), right):
                *before, last = [_fenced(self._element(left))] if _is_sum(left) else self.pieces(left)
                factor = _TIMES + "".join(self._operand(right))
                return [*before, last, factor] if _is_long(right) else [*before, last + factor]
        return [self._element(node)]

    def _element(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(value=int() | float() as value):
                return _number(float(value))
            case ast.Name(id=word):
                return _name(self._names[word]) if word in self._names else _number(float(word))
            case ast.UnaryOp(operand=operand):
                return _row(_NEGATIVE, *self._operand(operand))
            case ast.BinOp(left, ast.Div(), right):
                return f"<mfrac>{self._element(left)}{self._element(right)}</mfrac>"
            case ast.BinOp(left, ast.Pow(), right):
                return self._power(left, right)
            case ast.Call(ast.Name(id=function), operands):
                return self._call(function, operands)
        assert isinstance(node, ast.BinOp)
        return _row(*self.pieces(node))

    def _operand(self, node: ast.expr) -> list[str]:
        """The pieces of what follows a sign."""
        needs_brackets = _is_sum(node) or _starts_with_minus(node)
        return [_fenced(self._element(node))] if needs_brackets else self.pieces(node)

    def _power(self, base: ast.expr, exponent: ast.expr) -> str:
        element = self._element(base)
        stands_alone = isinstance(base, ast.Name | ast.Constant) and not element.startswith("<mrow>")
        return f"<msup>{element if stands_alone else _fenced(element)}{self._element(exponent)}</msup>"

    def _call(self, function: str, operands: Sequence[ast.expr]) -> str:
        if function == "pow":
            return self._power(*operands)
        inside = "<mo>,</mo>".join(map(self._element, operands))
        if function == "sqrt":
            return f"<msqrt>{inside}</msqrt>"
        if function == "abs":
            return _fenced(inside, "||")
        return _row(f'<mi mathvariant="normal">{function}</mi>', _fenced(inside))


def _is_sum(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and type(node.op) in _SIGNS


def _is_long(node: ast.expr) -> bool:
    return sum(isinstance(each, ast.expr) for each in ast.walk(node)) >= _LONG_FACTOR


def _starts_with_minus(node: ast.expr) -> bool:
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        node = node.left
    return isinstance(node, ast.UnaryOp)


def _name(name: str) -> str:
    if match := re.fullmatch("([A-Za-z])([0-9]*)", name):
        letter = f"<mi>{match[1]}</mi>"
        return f"<msub>{letter}<mn>{match[2]}</mn></msub>" if match[2] else letter
    return f'<mi class="name">{html.escape(printable(name) or "``")}</mi>'


def _number(magnitude: float) -> str:
    if not math.isfinite(magnitude):
        return "<mn>NaN</mn>" if math.isnan(magnitude) else "<mn>&#x221E;</mn>"
    digits, _, exponent = format_number(magnitude).partition("e")
    if not exponent:
        return f"<mn>{digits}</mn>"
    power = _row(_NEGATIVE * (int(exponent) < 0), f"<mn>{abs(int(exponent))}</mn>")
    return _row(f"<mn>{digits}</mn>", "<mo>&#xD7;</mo>", f"<msup><mn>10</mn>{power}</msup>")


def _fenced(inside: str, fences: str = "()") -> str:
    return _row(f"<mo>{fences[0]}</mo>", inside, f"<mo>{fences[1]}</mo>")


def _row(*elements: str) -> str:
    return f"<mrow>{''.join(elements)}</mrow>"
