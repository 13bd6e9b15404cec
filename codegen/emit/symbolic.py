"""A program as a sympy expression."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from gpc.codegen.emit.formula import check_printable, printed_size
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Programs, instructions, outputs_of
from gpc.codegen.operators import BY_OPCODE, CONSTANT, INPUT, Operator

Expr = Any  # sympy carries no type annotations
Apply = Callable[[int, Operator, Sequence[Expr]], Expr]  # (value, its operator, its operands)

_LARGEST_INTEGER = 1000  # sympy takes powers of integers exactly, however long that takes


def apply_from_table(_: int, operator: Operator, operands: Sequence[Expr]) -> Expr:
    # Multiplied out, as sympy would have it, `2.5*(t - 1.7e9)` loses digits.
    match operator.name, *operands:
        case ("mul", sympy.Number() as scale, sympy.Add() as total) if scale != 1:
            return sympy.Mul(scale, total, evaluate=False)
        case ("mul", sympy.Add() as total, sympy.Number() as scale) if scale != 1:
            return sympy.Mul(scale, total, evaluate=False)
        case ("div", sympy.Add() as total, sympy.Number() as divisor) if divisor != 1:
            return sympy.Mul(1 / divisor, total, evaluate=False)
    return operator.sympy(sympy, *operands)


def to_sympy(program: Programs, inputs: Sequence[str], apply: Apply = apply_from_table) -> Expr:
    """The first output, over plain symbols. Brackets such as `2.5*(t - 1.7e9)` are kept."""
    check_printable(printed_size(program))
    try:
        return translate(program, [sympy.Symbol(name) for name in inputs], _number, apply)
    except RecursionError:
        raise InputError("the formula is nested too deeply for sympy") from None
    except (TypeError, ValueError) as error:
        raise InputError("sympy cannot express a formula that compares a value that is never real") from error


def translate(
    program: Programs, symbols: Sequence[Expr], number: Callable[[float], Expr], apply: Apply
) -> Expr:
    """Build the first output from the leaves up."""
    values: list[Expr] = []
    for value, step in enumerate(instructions(program)):
        operands = [values[operand] for operand in step.operands]
        if step.op == INPUT:
            values.append(symbols[step.column])
        elif step.op == CONSTANT:
            values.append(number(step.constant))
        elif all(operand.is_Number for operand in operands):
            values.append(number(calculate(BY_OPCODE[step.op], operands)))
        else:
            values.append(apply(value, BY_OPCODE[step.op], operands))
    return values[outputs_of(program, 0)[0]]


def calculate(operator: Operator, numbers: Sequence[Expr]) -> float:
    """In float64, because sympy would give complex numbers, or never finish `9**9**9`."""
    with np.errstate(all="ignore"):
        return float(operator.reference(*(np.array([float(number)]) for number in numbers))[0])


def _number(value: float) -> Expr:
    if value.is_integer() and abs(value) <= _LARGEST_INTEGER:
        return sympy.Integer(int(value))
    # The precision decides how many digits sympy prints, in `lambdify` too.
    digits = next((digits for digits in (15, 16) if float(f"{value:.{digits}g}") == value), 17)
    return sympy.Float(value, digits)
