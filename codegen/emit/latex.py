"""A program as LaTeX mathematics, in which users' names are only ever text."""

import math
import re
from collections.abc import Sequence

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE

from gpc.codegen.emit.formula import format_number
from gpc.codegen.emit.symbolic import Expr, apply_from_table, to_sympy
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs
from gpc.codegen.names import printable
from gpc.codegen.operators import Operator

_LONGEST_SORTED = 2000  # instructions; sympy sorts terms in quadratic time
_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def format_latex(program: Programs, inputs: Sequence[str]) -> str:
    """The formula for use in math mode, with the amsmath package."""
    order = "none" if len(program.code) > _LONGEST_SORTED else None
    printer = _Printer({"mul_symbol": "dot", "inv_trig_style": "full", "order": order})
    try:
        return str(printer.doprint(to_sympy(program, inputs, _apply)))
    except RecursionError:
        raise InputError("the formula is nested too deeply for sympy") from None


def _apply(value: int, operator: Operator, operands: Sequence[Expr]) -> Expr:
    if operator.name == "exp":  # in a product, sympy's own would turn exp(x - 800.5) into 2e-348*exp(x)
        return sympy.Function("exp")(*operands)
    if operator.name == "div" and operands[1].is_Float:  # and x/3.7 into 0.27027027027027023*x
        return sympy.sign(operands[1]) * operands[0] / _Digits(_Printer().doprint(abs(operands[1])))
    return apply_from_table(value, operator, operands)


class _Digits(sympy.Symbol):  # type: ignore[misc]
    """A printed number, with which sympy does no arithmetic."""

    def _latex(self, _: LatexPrinter) -> str:
        return str(self.name)


class _Printer(LatexPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: Expr, style: str = "plain") -> str:
        if match := re.fullmatch("([A-Za-z])([0-9]*)", symbol.name):
            return f"{match[1]}_{{{match[2]}}}" if match[2] else match[1]
        return f"\\text{{{printable(symbol.name).translate(_ESCAPES)}}}"

    def parenthesize(self, item: Expr, level: int, *arguments: bool, **options: bool) -> str:
        if level >= PRECEDENCE["Pow"] and item.is_Float and "^" in (text := self._print(item)):
            return f"\\left({text}\\right)"
        return str(super().parenthesize(item, level, *arguments, **options))

    def _print_Float(self, number: Expr) -> str:
        if not 0 < abs(float(number)) < math.inf:  # a product of constants may leave float64
            return str(super()._print_Float(number))
        digits, _, exponent = format_number(float(number)).partition("e")
        return f"{digits} \\cdot 10^{{{int(exponent)}}}" if exponent else digits
