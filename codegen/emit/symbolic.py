"""A program as a sympy expression."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from gpc.codegen import limits
from gpc.codegen.emit.formula import printed_size
from gpc.codegen.errors import InputError
from gpc.codegen.ir import Instruction, Programs, instructions, outputs_of
from gpc.codegen.operators import (
    ADD,
    BY_NAME,
    BY_OPCODE,
    COMMUTATIVE,
    CONSTANT,
    DIV,
    INPUT,
    MUL,
    SUB,
    Operator,
)

Expr = Any  # sympy carries no type annotations
Apply = Callable[[int, Operator, Sequence[Expr]], Expr]  # (value, its operator, its operands)

_CHAINS = {ADD: sympy.Add, SUB: sympy.Add, MUL: sympy.Mul, DIV: sympy.Mul}
_LONG_CHAIN = 16  # operands
_UNFINISHED = sympy.Dummy()
_LARGEST_INTEGER = 1000  # sympy takes powers of integers exactly, however long that takes


class _Cases(sympy.Function):  # type: ignore[misc]
    """An operator that is defined by cases, kept as a call that evaluates, lambdifies and rewrites.

    sympy moves whatever surrounds a Piecewise into its cases, which takes exponential time when they nest.
    """

    @classmethod
    def eval(cls, *operands: Expr) -> Expr:
        are_numbers = all(operand.is_Number for operand in operands)
        return _number(calculate(BY_NAME[cls.__name__], operands)) if are_numbers else None

    @classmethod
    def _imp_(cls, *operands: Any) -> Any:
        with np.errstate(all="ignore"):
            return BY_NAME[cls.__name__].reference(*(np.asarray(operand, float) for operand in operands))[()]

    def _eval_rewrite_as_Piecewise(self, *operands: Expr, **_: object) -> Expr:
        return BY_NAME[type(self).__name__].sympy(sympy, *operands)

    def __reduce_ex__(self, _: object) -> tuple[object, ...]:
        return _spell, (type(self).__name__, *self.args)


@functools.cache
def _spelling(name: str) -> Callable[..., Expr]:
    spell = functools.partial(BY_NAME[name].sympy, sympy)
    has_cases = isinstance(spell(*sympy.symbols(f"x:{BY_NAME[name].arity}")), sympy.Piecewise)
    return type(name, (_Cases,), {"nargs": BY_NAME[name].arity}) if has_cases else spell


def _spell(name: str, *operands: Expr) -> Expr:
    return _spelling(name)(*operands)


def apply_from_table(_: int, operator: Operator, operands: Sequence[Expr]) -> Expr:
    # Multiplied out, as sympy would have it, `2.5*(t - 1.7e9)` loses digits.
    match operator.name, *operands:
        case ("mul", sympy.Number() as scale, sympy.Add() as total) if scale != 1:
            return sympy.Mul(scale, total, evaluate=False)
        case ("mul", sympy.Add() as total, sympy.Number() as scale) if scale != 1:
            return sympy.Mul(scale, total, evaluate=False)
        case ("div", sympy.Add() as total, sympy.Number() as divisor) if divisor != 1:
            return sympy.Mul(1 / divisor, total, evaluate=False)
    return _spell(operator.name, *operands)


def to_sympy(program: Programs, inputs: Sequence[str], apply: Apply = apply_from_table) -> Expr:
    """The first output, over plain symbols. Brackets such as `2.5*(t - 1.7e9)` are kept."""
    limits.PRINTED_NODES.check(size := printed_size(program))
    limits.SYMPY_NODES.check(size)
    limits.SYMPY_NESTING.check(_nesting(program))
    try:
        return translate(
            program, [sympy.Symbol(name) for name in inputs], _number, _in_chains(program, apply)
        )
    except RecursionError:
        raise InputError("the formula is nested too deeply for sympy") from None


def _links(code: Sequence[Instruction], step: Instruction) -> list[int]:
    """The operands that continue the sum or product of this step."""
    operands = step.operands[: 2 if COMMUTATIVE[step.op] else 1] if step.op in _CHAINS else ()
    return [at for at in operands if _CHAINS.get(code[at].op) is _CHAINS[step.op]]


def _nesting(program: Programs) -> int:
    """A sum or product is one level, however long."""
    code, depths = instructions(program), list[int]()
    for step in code:
        links = _links(code, step)
        depths.append(max((depths[at] + (at not in links) for at in step.operands), default=0))
    return depths[int(program.outputs[0])]


def _in_chains(program: Programs, apply: Apply) -> Apply:
    """A long sum or product is built in one go, since sympy sorts all of it for each further operand."""
    code, lengths = instructions(program), list[int]()
    uses = Counter([*program.outputs.tolist(), *(at for step in code for at in step.operands)])
    continued, waiting = set[int](), dict[int, list[Expr]]()
    for step in code:
        links = [at for at in _links(code, step) if uses[at] == 1]
        lengths.append(1 + sum(lengths[at] for at in links))
        continued.update(at for at in links if lengths[at] >= _LONG_CHAIN)

    def apply_or_wait(value: int, operator: Operator, operands: Sequence[Expr]) -> Expr:
        step = code[value]
        if value not in continued and _UNFINISHED not in operands:
            return apply(value, operator, operands)
        chain, (left, right) = _CHAINS[step.op], operands
        right = right if COMMUTATIVE[step.op] else apply(value, operator, [chain.identity, right])
        fewer, parts = sorted([waiting.pop(step.left, [left]), waiting.pop(step.right, [right])], key=len)
        parts += fewer
        waiting[value] = parts
        return _UNFINISHED if value in continued else chain(*waiting.pop(value))

    return apply_or_wait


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
