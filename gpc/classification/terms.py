"""Between a formula and the terms of which it is a weighted sum."""

from collections.abc import Iterator, Sequence

import numpy as np

from gpc.codegen.builder import Builder
from gpc.codegen.ir import Floats, Instruction, Programs, instructions
from gpc.codegen.operators import ADD, CONSTANT, DIV, MUL, NEG, SUB
from gpc.codegen.passes.dead_code import eliminate_dead_code, extract

NODES_AROUND_A_TERM = 3  # its weight, the product and the sum


def terms_of(formula: Programs) -> Iterator[Programs]:
    """Without their weights, and without the offset."""
    code, pending = instructions(formula), [int(formula.outputs[0])]
    while pending:
        step = code[value := pending.pop()]
        is_left_constant, is_right_constant = (code[at].op == CONSTANT for at in (step.left, step.right))
        is_weighted = (step.op == MUL and is_left_constant) or (step.op in (MUL, DIV) and is_right_constant)
        if step.op in (ADD, SUB, NEG) or is_weighted:
            pending += reversed(step.operands)
        elif step.op != CONSTANT:
            yield _without_weight(extract(formula, np.array([0]), np.array([value]))[0])


def _without_weight(term: Programs) -> Programs:
    """A product is written from the left, so its weight is its first factor, however deep that lies."""
    code, builder = instructions(term), Builder()
    product = result = int(term.outputs[0])
    while code[product].op in (MUL, DIV) and code[code[product].left].op in (MUL, DIV):
        product = code[product].left
    if code[product].op != MUL or code[code[product].left].op != CONSTANT:
        return term

    def write(value: int, step: Instruction, operands: Sequence[int]) -> int:
        return operands[-1] if value == product else builder.copy(step, operands)

    return eliminate_dead_code(builder.finish(builder.include(code, result, write)))


def centred_input(column: int, centre: float) -> Programs:
    builder = Builder()
    value = builder.input(column)
    return builder.finish(builder.apply(SUB, value, builder.constant(centre)) if centre else value)


def weighted_sum(terms: Sequence[Programs], weights: Floats, offset: float) -> Programs:
    builder, total = Builder(), None
    for term, weight in zip(terms, weights.tolist(), strict=True):
        factor = builder.constant(weight if total is None else abs(weight))
        part = builder.apply(MUL, factor, builder.include(instructions(term), int(term.outputs[0])))
        total = part if total is None else builder.apply(SUB if weight < 0 else ADD, total, part)
    if total is None:
        return builder.finish(builder.constant(offset))
    return builder.finish(builder.apply(SUB if offset < 0 else ADD, total, builder.constant(abs(offset))))
