"""From any formula to a form, so that what other strands find can be tidied and built on."""

import math
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import Floats, Instruction, Programs, instructions
from gpc.codegen.operators import ADD, ARITY, CONSTANT, CUBE, DIV, INPUT, MUL, NEG, OPCODES, POW, SQUARE, SUB
from gpc.laws.forms import FIRST_EXPONENT, HEAD, MOST_PARTS, PLAIN, Alphabet, Forms
from gpc.laws.variation import blank_forms

_POWERS = {SQUARE: 2.0, CUBE: 3.0, OPCODES["sqrt"]: 0.5}


class _Factor(NamedTuple):
    function: int
    power: float
    inside: list[_Term]


class _Term(NamedTuple):
    coefficient: float
    exponents: Floats
    factors: tuple[_Factor, ...] = ()


def forms_of(formula: Programs, alphabet: Alphabet) -> Forms:
    """One form, yet to be settled; or none, if the formula is too long or has other operators."""
    sums: list[list[_Term]] = []
    with np.errstate(all="ignore"):
        for step in instructions(formula):
            sums.append(_sum(step, [sums[operand] for operand in step.operands], alphabet))
    forms = blank_forms(1, alphabet)
    parts = _parts(sums[formula.outputs[0]], 0)
    if len(parts) > MOST_PARTS or not all(math.isfinite(number) for _, _, number, _ in parts):
        return forms[:0]
    for part, (depth, function, number, exponents) in zip(forms[0], parts, strict=False):
        part[HEAD], part["number"][FIRST_EXPONENT:] = (number, depth, function, False), exponents
    return forms


def _sum(step: Instruction, operands: list[list[_Term]], alphabet: Alphabet) -> list[_Term]:
    nothing = np.zeros(len(alphabet.log_scales))
    if step.op == CONSTANT:
        return [_Term(step.constant, nothing)]
    if step.op == INPUT:
        return [_Term(math.exp(alphabet.log_scales[step.column]), np.eye(len(nothing))[step.column])]
    first, last = operands[0], operands[-1]
    if step.op in (ADD, SUB, NEG):
        return first * (step.op != NEG) + _product([_Term(1.0 if step.op == ADD else -1.0, nothing)], last)
    if step.op in (MUL, DIV):
        return _product(first, last if step.op == MUL else _power(last, -1.0))
    if step.op in _POWERS or (step.op == POW and _is_number(last)):
        return _power(first, _POWERS.get(step.op) or last[0].coefficient)
    is_known = ARITY[step.op] == 1 and step.op in alphabet.functions
    return [_Term(1.0 if is_known else math.nan, nothing, (_Factor(step.op, 1.0, first),))]


def _product(one: list[_Term], other: list[_Term]) -> list[_Term]:
    """Only a number is multiplied into a sum."""
    if not (_is_number(one) or _is_number(other)):
        one, other = _power(one, 1.0), _power(other, 1.0)
    return [
        _Term(
            left.coefficient * right.coefficient,
            left.exponents + right.exponents,
            left.factors + right.factors,
        )
        for left in one
        for right in other
    ]


def _power(terms: list[_Term], power: float) -> list[_Term]:
    if len(terms) > 1 or (terms[0].coefficient < 0 and power % 1):
        return [_Term(1.0, 0 * terms[0].exponents, (_Factor(PLAIN, power, terms),))]
    coefficient, exponents, factors = terms[0]
    raised = tuple(factor._replace(power=factor.power * power) for factor in factors)
    return [_Term(float(np.float64(coefficient) ** power), exponents * power, raised)]


def _is_number(terms: list[_Term]) -> bool:
    return len(terms) == 1 and not terms[0].factors and not terms[0].exponents.any()


def _parts(terms: list[_Term], depth: int) -> list[tuple[int, int, float, Floats | float]]:
    parts: list[tuple[int, int, float, Floats | float]] = []
    for term in terms:
        parts.append((depth, PLAIN, term.coefficient, term.exponents))
        for factor in term.factors:
            parts += [(depth + 1, factor.function, factor.power, 0.0), *_parts(factor.inside, depth + 2)]
    return parts
