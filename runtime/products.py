"""Dot products between a program's outputs: with a residual and its derivatives, the normal equations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.ir import Floats
from gpc.codegen.kernels import helper, kernel, summing_helper


@helper
def add_products(lines: NDArray[Any], row_count: int, products: Floats) -> None:
    """Add to the lower triangle. After the first line, what is not finite counts as zero.

    Such a derivative is usually zero times infinity, as for `sqrt(c*x)` at x = 0.
    """
    for first in range(len(products)):
        line = lines[first, :row_count]
        square = _dot(line, line)
        if first > 0 and not np.isfinite(square):
            _zero_faults(line)
            square = _dot(line, line)
        products[first, first] += square
        for second in range(first):
            products[first, second] += _dot(line, lines[second, :row_count])


@kernel
def add_products_of(lines: NDArray[Any], row_count: int, products: Floats) -> None:
    add_products(lines, row_count, products)


@summing_helper
def _dot(one: NDArray[Any], other: NDArray[Any]) -> float:
    total = one.dtype.type(0)
    for row in range(len(one)):
        total += one[row] * other[row]
    return float(total)


@helper
def _zero_faults(line: NDArray[Any]) -> None:
    for row in range(len(line)):
        if not np.isfinite(line[row]):
            line[row] = 0
