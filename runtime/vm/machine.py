"""The `vm` back end."""

import functools
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import Flags, Floats, Programs, longest, program_count
from gpc.codegen.operators import BY_OPCODE
from gpc.runtime.backend import Backend, most_outputs, zero_products, zero_totals
from gpc.runtime.dataset import Columns, Dataset, aligned, empty_lines
from gpc.runtime.frame import LARGEST_VECTOR_BYTES, describe
from gpc.runtime.losses import Reduction
from gpc.runtime.native import Cpu, NativeFunction, host_cpu
from gpc.runtime.vm.drivers import PRODUCT_TILE_ROWS, Run, opcode_mask, run_folds, run_products, run_stores
from gpc.runtime.vm.generator import machine_text
from gpc.runtime.vm.scheduler import empty_plan

_COMPILING = threading.Lock()

# A machine holds the default operators, and others only once it meets them: each adds to its compile time.
_USUAL = frozenset(op for op, operator in BY_OPCODE.items() if operator.default or operator.cost == 1)


class Machine(Backend):
    def __init__(self, cpu: Cpu | None = None) -> None:
        self.cpu = cpu or host_cpu()
        self._opcodes = _USUAL

    def values(self, programs: Programs, data: Columns) -> NDArray[Any]:
        lines = empty_lines(len(programs.outputs), data.row_count, data.form)
        function = self.compile(programs, None, data.form)
        run_stores(programs, _prepare(function, programs, data, lines), _all_of(programs))
        return lines

    def fold(self, programs: Programs, data: Dataset, reduction: Reduction) -> Floats:
        totals = zero_totals(programs, reduction)
        function = self.compile(programs, reduction, data.form)
        run = _prepare(function, programs, data, totals)
        partials = aligned(most_outputs(programs) * totals.shape[1] * LARGEST_VECTOR_BYTES, np.uint8)
        run.frames["partials"] = partials.ctypes.data
        run_folds(programs, run, _all_of(programs), totals)
        return totals

    def products(self, programs: Programs, data: Columns, wanted: Flags) -> Floats:
        products = zero_products(programs)
        lines = empty_lines(products.shape[1], PRODUCT_TILE_ROWS, data.form)
        function = self.compile(programs, None, data.form)
        run_products(
            programs, _prepare(function, programs, data, lines), wanted, data.row_count, lines, products
        )
        return products

    def compile(self, programs: Programs, reduction: Reduction | None, form: FloatFormat) -> NativeFunction:
        needed = _opcodes_in(opcode_mask(programs.code))
        with _COMPILING:
            if not needed <= self._opcodes:
                self._opcodes |= needed
            return _machine(self._opcodes, reduction, form, self.cpu)


@functools.lru_cache(maxsize=1024)
def _opcodes_in(mask: int) -> frozenset[int]:
    return frozenset(op for op in BY_OPCODE if mask >> op & 1)


@functools.lru_cache(maxsize=64)
def _machine(
    opcodes: frozenset[int], reduction: Reduction | None, form: FloatFormat, cpu: Cpu
) -> NativeFunction:
    return NativeFunction(machine_text(sorted(opcodes), reduction, form, cpu.vector_bytes), cpu)


def _prepare(function: NativeFunction, programs: Programs, data: Columns, results: NDArray[Any]) -> Run:
    plan, frames = empty_plan(longest(programs), most_outputs(programs)), describe(data, results)
    frames["program"] = plan.steps.ctypes.data
    return Run(function.address, frames, plan)


def _all_of(programs: Programs) -> Flags:
    return np.ones(program_count(programs), np.bool_)


forget_compiled = _machine.cache_clear
