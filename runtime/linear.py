"""The damped normal equations of one small least-squares problem, solved inside kernels.

`products` is the lower triangle of dot products between the residual (line 0) and its derivatives.
"""

import math

from gpc.codegen.ir import Floats
from gpc.codegen.kernels import helper


@helper
def solve_damped(products: Floats, damping: float, factor: Floats, step: Floats) -> float:
    """Write the step to subtract from the constants, from line 1 on. Returns the promised fall in cost.

    Damping is relative to the diagonal, so the units of a constant do not matter.
    """
    count, gain = len(products), 0.0
    _cholesky(products, damping, factor)
    for line in range(1, count):
        total = products[line, 0]
        for column in range(1, line):
            total -= factor[line, column] * step[column]
        step[line] = total * factor[line, line]
    for line in range(count - 1, 0, -1):
        total = step[line]
        for below in range(line + 1, count):
            total -= factor[below, line] * step[below]
        step[line] = total * factor[line, line]
        gain += step[line] * (products[line, 0] + damping * products[line, line] * step[line])
    return gain


@helper
def _cholesky(products: Floats, damping: float, factor: Floats) -> None:
    """The diagonal holds reciprocals. Zero there freezes a constant that adds nothing to those before it."""
    for line in range(1, len(products)):
        pivot = products[line, line] * (1 + damping)
        for column in range(1, line):
            total = products[line, column]
            for earlier in range(1, column):
                total -= factor[line, earlier] * factor[column, earlier]
            factor[line, column] = total * factor[column, column]
            pivot -= factor[line, column] ** 2
        is_sound = 0.5 * damping * products[line, line] < pivot < math.inf
        factor[line, line] = 1 / math.sqrt(pivot) if is_sound else 0.0
