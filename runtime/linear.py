"""The damped normal equations of one small least-squares problem, solved inside kernels.

`products` is the lower triangle of dot products between the residual (line 0) and its derivatives.
"""

import math

from gpc.codegen.ir import Floats
from gpc.codegen.kernels import helper, subroutine


@subroutine
def solve_damped(products: Floats, additions: Floats, factor: Floats, step: Floats) -> float:
    """Write the step to subtract from the constants, from line 1 on. Returns the promised fall in cost.

    `additions` damp the diagonal. An infinite one holds its constant.
    """
    count, gain = len(products), 0.0
    cholesky(products, additions, factor)
    substitute_forwards(products, factor, step)
    for line in range(count - 1, 0, -1):
        total = step[line]
        for below in range(line + 1, count):
            total -= factor[below, line] * step[below]
        step[line] = total * factor[line, line]
        gain += step[line] * (products[line, 0] + additions[line] * step[line]) if step[line] else 0.0
    return gain


@helper
def substitute_forwards(products: Floats, factor: Floats, shares: Floats) -> None:
    """Write the residual's share in each derivative, once that is made orthogonal to those before it."""
    for line in range(1, len(products)):
        total = products[line, 0]
        for column in range(1, line):
            total -= factor[line, column] * shares[column]
        shares[line] = total * factor[line, line]


@subroutine
def cholesky(products: Floats, additions: Floats, factor: Floats) -> None:
    """The diagonal holds reciprocals. Zero there freezes a constant that adds nothing to those before it."""
    for line in range(1, len(products)):
        pivot = products[line, line] + additions[line]
        if pivot == math.inf:
            factor[line, : line + 1] = 0.0
            continue
        for column in range(1, line):
            total = products[line, column]
            for earlier in range(1, column):
                total -= factor[line, earlier] * factor[column, earlier]
            factor[line, column] = total * factor[column, column]
            pivot -= factor[line, column] ** 2
        is_sound = 0.5 * additions[line] < pivot < math.inf
        factor[line, line] = 1 / math.sqrt(pivot) if is_sound else 0.0
