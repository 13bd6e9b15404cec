"""A program as a formula in Python's syntax, which parses back to the same function, bit for bit."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from gpc.codegen import limits
from gpc.codegen.builder import LARGEST_WHOLE_EXPONENT, is_small_whole
from gpc.codegen.emit import infix
from gpc.codegen.emit.infix import Expression
from gpc.codegen.ir import Instruction, Programs
from gpc.codegen.macros import NO_MACROS, Macros
from gpc.codegen.names import quote
from gpc.codegen.operators import BY_OPCODE, CONSTANT, CUBE, INPUT, MUL, POW, SQUARE, Binding, Symbol

_POWER = Symbol("**", Binding.POWER)
_AS_QUOTIENT = {"inf": "(1/0)", "nan": "(0/0)"}  # for when an input has taken the name


class _Power(NamedTuple):
    base: int
    exponent: int


def format_formula(program: Programs, inputs: Sequence[str], macros: Macros = NO_MACROS) -> str:
    """The formula of the program's first output, in terms of the macros where it can be."""
    expression = _expression(program, lambda column: quote(inputs[column]), inputs, macros)
    limits.PRINTED_NODES.check(expression.size)
    return infix.render(expression)


def printed_size(program: Programs, macros: Macros = NO_MACROS) -> int:
    """The nodes of the printed formula: `x**2` has three, and `-2.5` one."""
    return _expression(program, str, (), macros).size


def format_number(value: float) -> str:
    """The shortest text that reads back as the same float64."""
    return repr(value).removesuffix(".0")


def _expression(
    program: Programs, name_of: Callable[[int], str], taken: Collection[str], macros: Macros
) -> Expression:
    def spell(magnitude: float) -> str:
        text = format_number(magnitude)
        return _AS_QUOTIENT[text] if text in _AS_QUOTIENT and text in taken else text

    code, outputs = infix.distinct_values(macros.with_calls(program))
    powers: list[_Power] = []
    printed: list[Expression] = []
    for value, step in enumerate(code):
        powers.append(_as_power(step, powers) or _Power(value, 1))
        base, exponent = powers[value]
        if exponent > 1:
            printed.append(infix.operation(_POWER, (printed[base], infix.atom(str(exponent)))))
        elif step.op == INPUT:
            printed.append(infix.atom(name_of(step.column)))
        elif step.op == CONSTANT:
            printed.append(infix.number(step.constant, spell))
        elif step.op in macros.names:
            printed.append(infix.call(macros.names[step.op], [printed[at] for at in step.operands]))
        else:
            printed.append(_operation(step, code, [printed[operand] for operand in step.operands]))
    return printed[outputs[0]]


def _as_power(step: Instruction, powers: Sequence[_Power]) -> _Power | None:
    """The whole power that `Builder.power` computes with the same multiplications, if there is one."""
    if step.op == CUBE:
        return _Power(step.left, 3)
    if step.op == SQUARE or (step.op == MUL and step.left == step.right):
        base, exponent = powers[step.left]
        return _Power(base, 2 * exponent) if 2 * exponent <= LARGEST_WHOLE_EXPONENT else _Power(step.left, 2)
    if step.op == MUL:
        base, exponent = powers[max(step.operands)]
        if base == min(step.operands) and exponent % 2 == 0 and exponent < LARGEST_WHOLE_EXPONENT:
            return _Power(base, exponent + 1)
    return None


def _operation(step: Instruction, code: Sequence[Instruction], operands: Sequence[Expression]) -> Expression:
    operator, last = BY_OPCODE[step.op], code[step.right]
    reads_as_product = step.op == POW and last.op == CONSTANT and is_small_whole(last.constant)
    if operator.symbol is None or reads_as_product:
        return infix.call(operator.name, operands)
    return infix.operation(operator.symbol, operands)
