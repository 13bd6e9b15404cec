"""Dot products between lines: of a residual and its derivatives, they are the normal equations."""

import functools
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from gpc.codegen.ir import Floats
from gpc.codegen.kernels import helper, subroutine
from gpc.runtime.native import host_cpu

BLOCK_LINES = 4  # sixteen sums then share eight loads
_VECTOR_BYTES = host_cpu().vector_unit.register_bytes
_LINES_AT_ONCE = BLOCK_LINES if _VECTOR_BYTES == 64 else 2  # narrower units have too few registers


def whole_blocks(line_count: int) -> int:
    """How many lines must be readable for `dot_blocks` to serve this many."""
    return -(-line_count // BLOCK_LINES) * BLOCK_LINES


helper(whole_blocks)


@intrinsic  # type: ignore[untyped-decorator]
def dot_blocks(_typing: Any, ones: Any, others: Any, _row_count: Any) -> Any:
    """Each of the first four lines of `ones` with each of `others`. The rows must fill whole vectors."""
    sums = types.UniTuple(types.UniTuple(ones.dtype, BLOCK_LINES), BLOCK_LINES)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = context.get_value_type(ones.dtype)
        vector = llvm.VectorType(number, 8 * _VECTOR_BYTES // ones.dtype.bitwidth)
        lefts, rights = (
            _line_starts(builder, context.make_array(kind)(context, builder, array), vector)
            for kind, array in zip(signature.args[:2], arguments, strict=False)
        )
        totals = {pair: cgutils.alloca_once(builder, vector, zfill=True) for pair in product(lefts, rights)}
        steps = builder.udiv(arguments[2], cgutils.intp_t(vector.count))
        for first in range(0, BLOCK_LINES, _LINES_AT_ONCE):
            _accumulate(builder, lefts, rights[first : first + _LINES_AT_ONCE], steps, totals)
        rows = (
            [_sum_lanes(builder, builder.load(totals[left, right])) for right in rights] for left in lefts
        )
        return context.make_tuple(
            builder, sums, [context.make_tuple(builder, sums.dtype, row) for row in rows]
        )

    return sums(ones, others, types.intp), emit


def _accumulate(
    builder: Any, lefts: list[Any], rights: list[Any], steps: Any, totals: dict[Any, Any]
) -> None:
    with cgutils.for_range(builder, steps) as loop:
        loaded = {line: builder.load(builder.gep(line, [loop.index]), align=1) for line in lefts + rights}
        for left, right in product(lefts, rights):
            term = builder.fmul(loaded[left], loaded[right], flags=["contract"])
            builder.store(
                builder.fadd(builder.load(totals[left, right]), term, flags=["contract"]), totals[left, right]
            )


def _line_starts(builder: Any, array: Any, vector: Any) -> list[Any]:
    stride = builder.extract_value(array.strides, 0)
    offsets = (builder.mul(stride, cgutils.intp_t(line)) for line in range(BLOCK_LINES))
    return [cgutils.pointer_add(builder, array.data, offset, vector.as_pointer()) for offset in offsets]


def _sum_lanes(builder: Any, vector: Any) -> Any:
    def lanes(whole: Any, chosen: range) -> Any:
        return builder.shuffle_vector(
            whole, whole, llvm.VectorType(cgutils.int32_t, len(chosen))(list(chosen))
        )

    while (count := vector.type.count) > 1:
        halves = (lanes(vector, range(start, start + count // 2)) for start in (0, count // 2))
        vector = functools.reduce(builder.fadd, halves)
    return builder.extract_element(vector, cgutils.int32_t(0))


@subroutine
def add_products(lines: NDArray[Any], row_count: int, products: Floats) -> None:
    """Add to the lower triangle. After the first line, what is not finite counts as zero.

    Such a derivative is usually zero times infinity, as for `sqrt(c*x)` at x = 0.
    """
    for first in range(0, len(products), BLOCK_LINES):
        sums = dot_blocks(lines[first:], lines[first:], row_count)
        is_faulty = False
        for place in range(1 if first == 0 else 0, min(BLOCK_LINES, len(products) - first)):
            if not np.isfinite(sums[place][place]):
                is_faulty = True
                zero_faults(lines[first + place, :row_count])
        for second in range(first, -1, -BLOCK_LINES):
            if second < first or is_faulty:
                sums = dot_blocks(lines[first:], lines[second:], row_count)
            _add_block(sums, first, second, products)


@helper
def _add_block(sums: Any, first: int, second: int, products: Floats) -> None:
    for line in range(min(BLOCK_LINES, len(products) - first)):
        for column in range(line + 1 if first == second else BLOCK_LINES):
            products[first + line, second + column] += sums[line][column]


@helper
def zero_faults(line: NDArray[Any]) -> None:
    for row in range(len(line)):
        line[row] = line[row] if np.isfinite(line[row]) else 0
