"""Native loops that schedule each program and call the machine, so that Python touches no individual."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from gpc.codegen.ir import Code, Flags, Floats, Programs, code_of, outputs_of, program_count
from gpc.codegen.kernels import helper, kernel
from gpc.runtime.backend import TILE_ROWS
from gpc.runtime.products import add_products
from gpc.runtime.vm.scheduler import Plan, schedule

PRODUCT_TILE_ROWS = 1024  # a Jacobian's lines are read many times, so they should fit the first-level cache


class Run(NamedTuple):
    """A machine and its working memory. The frame starts out describing all the rows."""

    machine: int
    frames: NDArray[np.void]
    slots: NDArray[np.uint8]
    plan: Plan


@intrinsic  # type: ignore[untyped-decorator]
def _call(_typing: Any, _function: Any, _argument: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        function, argument = arguments
        pointer = llvm.FunctionType(llvm.VoidType(), [argument.type]).as_pointer()
        builder.call(builder.inttoptr(function, pointer), [argument])

    return types.void(types.intp, types.uintp), emit


@kernel
def run_programs(programs: Programs, run: Run, result_row_stride: int) -> None:
    """Each output has a line of results, in which a row is `result_row_stride` bytes: none, for a fold."""
    frame = run.frames[0]
    row_count, results = frame.row_count, frame.results
    for first in range(0, row_count, TILE_ROWS):
        frame.row_count = min(TILE_ROWS, row_count - first)
        for index in range(program_count(programs)):
            line = programs.output_starts[index]
            frame.results = results + line * frame.result_stride + first * result_row_stride
            _run_program(programs, index, run)
        frame.inputs += TILE_ROWS * frame.row_stride
        frame.extras += TILE_ROWS * frame.row_stride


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
        frame.inputs += PRODUCT_TILE_ROWS * frame.row_stride


@helper
def _run_program(programs: Programs, index: int, run: Run) -> None:
    frame, outputs = run.frames[0], outputs_of(programs, index)
    frame.output_count = len(outputs)
    schedule(code_of(programs, index), outputs, frame, np.int64(run.slots.ctypes.data), run.plan)
    _call(run.machine, run.frames.ctypes.data)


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
