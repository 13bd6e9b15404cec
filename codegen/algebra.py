"""Collecting terms and merging scattered constants, with sympy's sums and products over exact fractions.

Every other operator is an opaque function to sympy. That keeps guards in place, keeps values real, and
avoids the slow reasoning that sympy does when it builds its own functions.
"""

import functools
import math
from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import permutations

import sympy

from gpc.codegen.builder import is_small_whole
from gpc.codegen.emit.symbolic import Expr, calculate, translate
from gpc.codegen.errors import InputError
from gpc.codegen.from_sympy import from_sympy
from gpc.codegen.ir import Programs
from gpc.codegen.operators import BY_NAME, Operator

_UNDOES = {"exp": "log", "log": "exp", "sin": "asin", "cos": "acos", "tan": "atan", "square": "sqrt"}
_WAVES = ("sin", "cos")  # a quarter turn apart
_SHORT_DIGITS = 6
_LARGEST_SHIFT = 20  # taking more out of an exponential brings what is left close to overflow in float32


def collect(
    program: Programs, kept_sums: Collection[int], halves_angles_by: str | None = None
) -> list[Programs]:
    """The program with like terms joined and numbers multiplied into sums, other than the kept ones.

    Equal in exact arithmetic wherever the original is defined. Further programs may move factors in or
    out of sums. There is none if a constant leaves float64.
    Each cosine can be written with the square of "sin" or "cos" of half its angle.
    """

    def apply(value: int, operator: Operator, operands: Sequence[Expr]) -> Expr:
        if value not in kept_sums:
            result = _apply(operator, operands)
            return _halved(result, halves_angles_by) if operator.name in _WAVES else result
        shift, rest = _apply(operator, operands).as_coeff_Add()
        if any(operand.is_Add and operand.as_coeff_Add()[0] != 0 for operand in operands):
            return _opaque("sub" if shift < 0 else "add")(rest, abs(shift))
        return _opaque(operator.name)(*operands)

    names = [f"{column:06}" for column in range(program.code["column"].max() + 1)]  # sympy sorts by name
    try:
        collected = translate(program, list(map(sympy.Symbol, names)), _fraction, apply)
        collected = collected.replace(
            _is_raised_exponential, lambda power: _opaque("exp")(power.base.args[0] * power.exp)
        )
        factored = collected.replace(lambda part: part.is_Add, _with_common_factors_out)
        factored = factored.replace(lambda part: part.is_Mul, _with_scale_inside)
        factored = factored.replace(lambda part: part.is_Mul, _with_sign_below)
        cancelled = collected.replace(lambda part: part.is_Mul, _with_factors_cancelled)
        return [from_sympy(each, names) for each in dict.fromkeys([collected, cancelled, factored])]
    except InputError, OverflowError, RecursionError:
        return []


def _is_raised_exponential(part: Expr) -> bool:
    """Whose argument has a number that can take the power."""
    return bool(
        part.is_Pow and type(part.base).__name__ == "exp" and abs(part.base.args[0].as_coeff_Mul()[0]) != 1
    )


def _with_common_factors_out(total: Expr) -> Expr:
    """Only those that every term has to the same power."""
    common = sympy.Mul(
        *set.intersection(*(set(sympy.Mul.make_args(term.as_coeff_Mul()[1])) for term in total.args))
    )
    if common == 1:
        return total
    scale, rest = _split_signed_scale(sympy.Add(*(term / common for term in total.args)))
    return scale * (common * rest)


def _with_factors_cancelled(product: Expr) -> Expr:
    """`t*(c + k/t)` becomes `t*c + k`, which is rid of a pole too."""
    for bracket, factor in permutations(product.args, 2):
        total, power = bracket.as_base_exp()
        if total.is_Add and abs(power) == 1 and not factor.is_Number:
            inside = factor**power
            if inside.as_base_exp()[1] > 0 and any(
                1 / inside in sympy.Mul.make_args(term) for term in total.args
            ):
                return (
                    product / bracket / factor * sympy.Add(*(term * inside for term in total.args)) ** power
                )
    return product


def _with_scale_inside(product: Expr) -> Expr:
    """If that shortens the number in one of its sums: `a*(1 - 0.9*b)` and not `0.9*a*(1.1111 - b)`."""
    scale, rest = product.as_coeff_Mul()
    for factor in sympy.Mul.make_args(rest):
        number, others = factor.as_coeff_Add()
        if (short := _nearly_short(number * scale)) and not _nearly_short(number):
            return (short + scale * others) * (rest / factor)
    return product


def _with_sign_below(product: Expr) -> Expr:
    """`1/(a - b)` and not `-1/(b - a)`."""
    scale, rest = product.as_coeff_Mul()
    for factor in sympy.Mul.make_args(rest) if scale < 0 else ():
        total, power = factor.as_base_exp()
        if power == -1 and total.is_Add and any(term.as_coeff_Mul()[0] < 0 for term in total.args):
            return -product / factor / -total
    return product


def _nearly_short(number: Expr) -> Expr | None:
    short = float(f"{float(number):.{_SHORT_DIGITS}g}")
    return _fraction(short) if math.isclose(short, number, rel_tol=1e-14) else None


def _apply(operator: Operator, operands: Sequence[Expr]) -> Expr:
    first, last = operands[0], operands[-1]
    if type(first).__name__ == _UNDOES.get(operator.name):
        return first.args[0]
    match operator.name:
        case "add" | "sub" | "neg":
            return operator.sympy(sympy, *operands)
        case "mul" | "div":
            return _product(operator, first, last)
        case "square" | "cube":
            return _power(first, sympy.Integer(2 if operator.name == "square" else 3))
        case "pow" if last.is_Integer and is_small_whole(int(last)):
            return _power(first, last)
        case "pow" if last.is_Number:
            return _real_power(first, last)
        case "sin" | "cos":
            return _wave(operator.name, first)
        case "sqrt" | "abs":
            scale, rest = _split_scale(first)
            return _calculated(operator.name, scale) * _opaque(operator.name)(rest)
        case "log":
            scale, rest = _split_scale(first)
            return _calculated("log", scale) + _opaque("log")(rest)
        case "exp" if abs(first.as_coeff_Add()[0]) <= _LARGEST_SHIFT:
            shift, rest = first.as_coeff_Add()
            return _calculated("exp", shift) * _opaque("exp")(rest)
    return _opaque(operator.name)(*operands)


def _product(operator: Operator, left: Expr, right: Expr) -> Expr:
    if right.is_Number or (left.is_Number and operator.name == "mul"):
        return operator.sympy(sympy, left, right)
    scales, rests = zip(_split_signed_scale(left), _split_signed_scale(right), strict=True)
    return operator.sympy(sympy, *scales) * operator.sympy(sympy, *rests)


def _power(base: Expr, exponent: Expr) -> Expr:
    scale, rest = _split_signed_scale(base)
    return _calculated("pow", scale, exponent) * rest**exponent


def _wave(name: str, angle: Expr) -> Expr:
    """Without a needless minus sign, or a phase of whole quarter turns."""
    phase, rest = sympy.expand_mul(angle, deep=False).as_coeff_Add()
    quarters = float(phase) / (math.pi / 2)
    turned = round(quarters) if math.isclose(quarters, round(quarters), rel_tol=1e-12) else 0
    angle, turned = rest if turned else angle, turned + _WAVES.index(name)
    name, sign = _WAVES[turned % 2], -1 if turned % 4 > 1 else 1
    if _split_signed_scale(angle)[0] < 0:
        angle, sign = -angle, -sign if name == "sin" else sign
    return sign * _opaque(name)(angle)


def _halved(wave: Expr, name: str | None) -> Expr:
    if name is None:
        return wave
    sign = 1 if name == "cos" else -1
    return wave.replace(_opaque("cos"), lambda angle: sign * (2 * _opaque(name)(angle / 2) ** 2 - 1))


def _real_power(base: Expr, exponent: Expr) -> Expr:
    if exponent == 0:
        return sympy.S.One
    scale, rest = _split_scale(base)
    if abs(exponent) == sympy.S.Half:
        return _calculated("pow", scale, exponent) * _opaque("sqrt")(rest) ** (2 * exponent)
    return _calculated("pow", scale, exponent) * _opaque("pow")(rest, exponent)


def _split_scale(expression: Expr) -> tuple[Expr, Expr]:
    """A positive number and the rest, so that `(2*x + 1)*(3*y + 1)` needs three constants and not four."""
    addends = [addend for addend in sympy.Add.make_args(expression) if not addend.is_Number]
    scales = Counter(abs(addend.as_coeff_Mul(rational=True)[0]) for addend in addends)
    scale = max(scales, key=lambda scale: (scales[scale], scale == 1), default=sympy.S.One)
    return scale, expression if scale == 1 else expression / scale


def _split_signed_scale(expression: Expr) -> tuple[Expr, Expr]:
    scale, rest = _split_scale(expression)
    all_negative = all(addend.as_coeff_Mul()[0].is_negative for addend in sympy.Add.make_args(rest))
    return (-scale, -rest) if all_negative else (scale, rest)


def _calculated(name: str, *numbers: Expr) -> Expr:
    return _fraction(calculate(BY_NAME[name], numbers))


def _fraction(number: float) -> Expr:
    """The decimal as it is printed, so that `3/2.5` comes out as 1.2 and not 1.2000000000000002."""
    if not math.isfinite(number):
        raise OverflowError
    return sympy.Rational(*Fraction(repr(number)).as_integer_ratio())


@functools.cache
def _opaque(name: str) -> Expr:
    return sympy.Function(name)
