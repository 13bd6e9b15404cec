"""Native loops that schedule each program and call the machine, so that Python touches no individual."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from gpc.codegen.ir import Code, Flags, Floats, Programs, code_of, outputs_of, program_count
from gpc.codegen.kernels import helper, kernel, subroutine
from gpc.codegen.passes.writing import Record
from gpc.runtime.backend import TILE_ROWS
from gpc.runtime.products import add_products
from gpc.runtime.vm.scheduler import Plan, schedule

_FIRST_TILE_ROWS = 1024
PRODUCT_TILE_ROWS = 1024  # a Jacobian's lines are read many times, so they should fit the first-level cache


class Run(NamedTuple):
    """A machine and its working memory. The frame starts out describing all the rows."""

    machine: int
    frames: NDArray[np.void]
    plan: Plan


@intrinsic  # type: ignore[untyped-decorator]
def _call(_typing: Any, _function: Any, _argument: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        function, argument = arguments
        pointer = llvm.FunctionType(llvm.VoidType(), [argument.type]).as_pointer()
        builder.call(builder.inttoptr(function, pointer), [argument])

    return types.void(types.intp, types.uintp), emit


@kernel
def run_stores(programs: Programs, run: Run, wanted: Flags) -> None:
    frame = run.frames[0]
    row_count, results = frame.row_count, frame.results
    for first in range(0, row_count, TILE_ROWS):
        frame.row_count = min(TILE_ROWS, row_count - first)
        _run_tile(programs, wanted, results + first * frame.row_stride, run)
        _move_on(frame)


@kernel
def run_folds(programs: Programs, run: Run, wanted: Flags, totals: Floats) -> None:
    """A program is dropped once every output has met a fault, and a short first tile shows that early."""
    frame = run.frames[0]
    remaining, results, tile_rows = frame.row_count, frame.results, _FIRST_TILE_ROWS
    while remaining:
        frame.row_count = remaining if remaining < 2 * tile_rows else tile_rows
        _run_tile(programs, wanted, results, run)
        _move_on(frame)
        remaining, tile_rows = remaining - frame.row_count, TILE_ROWS
        for index in range(program_count(programs) if remaining else 0):
            wanted[index] = False
            for line in range(programs.output_starts[index], programs.output_starts[index + 1]):
                wanted[index] |= np.isfinite(totals[line, 0])


@kernel
def run_products(
    programs: Programs, run: Run, wanted: Flags, row_count: int, lines: NDArray[Any], products: Floats
) -> None:
    frame = run.frames[0]
    padded_count = frame.row_count
    for first in range(0, padded_count, PRODUCT_TILE_ROWS):
        frame.row_count = min(PRODUCT_TILE_ROWS, padded_count - first)
        for index in range(program_count(programs)):
            if wanted[index]:
                _run_program(programs, index, run)
                own = products[programs.output_starts[index] : programs.output_starts[index + 1]]
                _clear_padding(lines[: len(own)], row_count - first, frame.row_count)
                add_products(lines, frame.row_count, own)
        _move_on(frame)


@helper
def _run_tile(programs: Programs, wanted: Flags, results: int, run: Run) -> None:
    frame = run.frames[0]
    for index in range(program_count(programs)):
        if wanted[index]:
            frame.results = results + programs.output_starts[index] * frame.result_stride
            _run_program(programs, index, run)


@subroutine
def _run_program(programs: Programs, index: int, run: Run) -> None:
    frame, outputs = run.frames[0], outputs_of(programs, index)
    frame.output_count = len(outputs)
    schedule(code_of(programs, index), outputs, frame, run.plan)
    _call(run.machine, run.frames.ctypes.data)


@helper
def _move_on(frame: Record) -> None:
    frame.inputs += frame.row_count * frame.row_stride
    frame.extras += frame.row_count * frame.row_stride


@helper
def _clear_padding(lines: NDArray[Any], row_count: int, padded_count: int) -> None:
    """Summing zeros in whole vectors is quicker than stopping short of them."""
    for line in range(len(lines)):
        lines[line, row_count:padded_count] = 0


@kernel
def opcode_mask(code: Code) -> int:
    mask = 0
    for value in range(len(code)):
        mask |= 1 << code[value].op
    return mask
