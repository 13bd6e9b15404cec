"""Scoring one program at a time from inside a kernel, for loops in which each child depends on the last."""

import ctypes
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gpc.codegen.ir import INSTRUCTION, Code, Floats, Indexes, Programs
from gpc.codegen.kernels import helper, subroutine
from gpc.runtime.backend import TILE_ROWS, Backend
from gpc.runtime.dataset import Dataset, Table
from gpc.runtime.frame import describe_tile
from gpc.runtime.native import SIGNATURE
from gpc.runtime.vm.drivers import Workspace, call_address, run_program
from gpc.runtime.vm.machine import Machine, new_workspace


class Gauge(NamedTuple):
    """A kernel writes a program into `code` and `outputs`, calls `measure`, and reads `totals`."""

    code: Code
    outputs: Indexes
    totals: Floats  # by output and term of the loss
    starts: Indexes  # 0 and the program's length
    output_starts: Indexes
    function: int
    is_machine: bool  # or else the function calls back into Python, for another back end
    table: Table
    space: Workspace


class Meter:
    """Owns a gauge and all that its addresses point to. It serves one thread."""

    def __init__(
        self, backend: Backend, data: Dataset, opcodes: Iterable[int], longest: int, output_count: int = 1
    ) -> None:
        self._backend, self._data, reduction = backend, data, data.loss.reduction
        self._failure: BaseException | None = None
        if isinstance(backend, Machine):
            self._machine = backend.compile(sum({1 << int(op) for op in opcodes}), reduction, data)
            address = self._machine.address
        else:
            self._callback = SIGNATURE(self._fold_in_python)
            address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        totals = np.zeros((output_count, len(reduction.terms.outputs)))
        self.gauge = Gauge(
            np.zeros(longest, INSTRUCTION),
            np.arange(output_count),
            totals,
            np.zeros(2, np.int64),
            np.zeros(2, np.int64),
            address,
            isinstance(backend, Machine),
            data.table,
            new_workspace(max(longest, totals.size)),
        )

    def check(self) -> None:
        """Raise what could not pass through the kernel, such as Ctrl-C in a call back."""
        if self._failure:
            raise self._failure

    def _fold_in_python(self, _argument: int) -> None:
        code, outputs, totals, starts, output_starts, *_ = self.gauge
        try:
            if self._failure is None:
                program = Programs(code[: starts[1]], starts, outputs[: output_starts[1]], output_starts)
                totals[: output_starts[1]] = self._backend.fold(
                    program, self._data, self._data.loss.reduction
                )
        except BaseException as failure:
            self._failure = failure


@subroutine
def measure(gauge: Gauge, length: int, output_count: int) -> None:
    totals, frames = gauge.totals, gauge.space.frames
    for output in range(output_count):
        for term in range(totals.shape[1]):
            totals[output, term] = 0.0
    if gauge.is_machine:
        code, outputs = gauge.code[:length], gauge.outputs[:output_count]
        for first in range(0, gauge.table.padded_count, TILE_ROWS):
            describe_tile(frames[0], gauge.table, first, TILE_ROWS)
            run_program(gauge.function, code, outputs, gauge.space, totals.ctypes.data, 0)
            if output_count == 1 and not totals[0, 0] < math.inf and totals.shape[1] == 1:
                break  # no further row could undo a fault
    else:
        gauge.starts[1], gauge.output_starts[1] = length, output_count
        call_address(gauge.function, frames.ctypes.data)


@helper
def measure_last(gauge: Gauge, length: int) -> None:
    """With the program's last values for its outputs."""
    for output in range(len(gauge.outputs)):
        gauge.outputs[output] = length - len(gauge.outputs) + output
    measure(gauge, length, len(gauge.outputs))


@helper
def loss_in(totals: Floats, output: int) -> float:
    """Infinite after a fault."""
    return float(totals[output, 0]) if totals[output, 0] < math.inf else math.inf
