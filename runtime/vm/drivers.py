"""Native loops that schedule each program and call the machine, so that Python touches no individual."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from gpc.codegen.ir import Code, Flags, Floats, Indexes, Programs, code_of, outputs_of, program_count
from gpc.codegen.kernels import helper, kernel, subroutine
from gpc.runtime.backend import TILE_ROWS
from gpc.runtime.dataset import Table
from gpc.runtime.frame import describe_tile
from gpc.runtime.products import add_products
from gpc.runtime.vm.scheduler import Plan, schedule

PRODUCT_TILE_ROWS = 1024  # a Jacobian's lines are read many times, so they should fit the first-level cache

helper(describe_tile)


class Workspace(NamedTuple):
    frames: NDArray[np.void]  # one frame, which already locates the steps and the partial sums
    plan: Plan
    partials: NDArray[np.uint8]


@intrinsic  # type: ignore[untyped-decorator]
def call_address(_typing: Any, _function: Any, _argument: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        function, argument = arguments
        pointer = llvm.FunctionType(llvm.VoidType(), [argument.type]).as_pointer()
        builder.call(builder.inttoptr(function, pointer), [argument])

    return types.void(types.intp, types.uintp), emit


@kernel
def survey(programs: Programs) -> tuple[int, int, int]:
    """A bit for each opcode in use, the most instructions in a program, and the most outputs."""
    mask = longest = most_outputs = 0
    for value in range(len(programs.code)):
        mask |= 1 << programs.code[value].op
    for index in range(program_count(programs)):
        longest = max(longest, programs.starts[index + 1] - programs.starts[index])
        most_outputs = max(most_outputs, programs.output_starts[index + 1] - programs.output_starts[index])
    return mask, longest, most_outputs


@kernel
def run_stores(machine: int, programs: Programs, table: Table, space: Workspace, lines: NDArray[Any]) -> None:
    for first in range(0, table.padded_count, TILE_ROWS):
        describe_tile(space.frames[0], table, first, TILE_ROWS)
        for index in range(program_count(programs)):
            own = lines[programs.output_starts[index] :, first:]
            _run(machine, programs, index, space, own.ctypes.data, own.strides[0])


@kernel
def run_folds(machine: int, programs: Programs, table: Table, space: Workspace, totals: Floats) -> None:
    for first in range(0, table.padded_count, TILE_ROWS):
        describe_tile(space.frames[0], table, first, TILE_ROWS)
        for index in range(program_count(programs)):
            own = totals[programs.output_starts[index] : programs.output_starts[index + 1]]
            if len(own) > 1 or np.isfinite(own[0, 0]):  # no further row could undo a fault
                _run(machine, programs, index, space, own.ctypes.data, own.strides[0])


@kernel
def run_products(
    machine: int,
    programs: Programs,
    table: Table,
    space: Workspace,
    wanted: Flags,
    lines: NDArray[Any],
    products: Floats,
) -> None:
    frame = space.frames[0]
    for first in range(0, table.padded_count, PRODUCT_TILE_ROWS):
        describe_tile(frame, table, first, PRODUCT_TILE_ROWS)
        for index in range(program_count(programs)):
            if wanted[index]:
                _run(machine, programs, index, space, lines.ctypes.data, lines.strides[0])
                own = products[programs.output_starts[index] : programs.output_starts[index + 1]]
                _clear_padding(lines[: len(own)], table.row_count - first, frame.row_count)
                add_products(lines, frame.row_count, own)


@helper
def _run(machine: int, programs: Programs, index: int, space: Workspace, results: int, stride: int) -> None:
    run_program(machine, code_of(programs, index), outputs_of(programs, index), space, results, stride)


@subroutine
def run_program(
    machine: int, code: Code, outputs: Indexes, space: Workspace, results: int, stride: int
) -> None:
    """On the tile that the workspace's frame describes."""
    frame = space.frames[0]
    frame.output_count, frame.results, frame.result_stride = len(outputs), results, stride
    schedule(code, outputs, frame, space.plan)
    call_address(machine, space.frames.ctypes.data)


@helper
def _clear_padding(lines: NDArray[Any], row_count: int, padded_count: int) -> None:
    """Summing zeros in whole vectors is quicker than stopping short of them."""
    for line in range(len(lines)):
        lines[line, row_count:padded_count] = 0
