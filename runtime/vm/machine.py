"""The `vm` back end."""

import functools
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.floats import FLOAT32, FLOAT64, FloatFormat
from gpc.codegen.ir import Flags, Floats, Programs
from gpc.codegen.operators import BY_OPCODE, POW
from gpc.runtime.backend import Backend, zero_totals
from gpc.runtime.dataset import BLOCK_ROWS, Columns, Dataset, empty_lines
from gpc.runtime.frame import new_frames, new_partials
from gpc.runtime.losses import Reduction
from gpc.runtime.native import Cpu, NativeFunction, host_cpu, object_code
from gpc.runtime.products import whole_blocks
from gpc.runtime.vm.drivers import PRODUCT_TILE_ROWS, Workspace, run_folds, run_products, run_stores, survey
from gpc.runtime.vm.generator import machine_text
from gpc.runtime.vm.scheduler import empty_plan
from gpc.runtime.vm.store import stored_code

_COMPILING = threading.Lock()

_CHEAP = 3

# A machine holds the default and cheap operators, and others once it meets them: each adds compile time.
_USUAL = sum(1 << op for op, operator in BY_OPCODE.items() if operator.default or operator.cost <= _CHEAP)
_WITH_POW = 1 << POW  # finished formulas often have a constant power
_OPERATORS = sum(1 << op for op in BY_OPCODE)


class _Memory(threading.local):
    """A thread's working memory, kept between calls."""

    room = 0  # instructions in a program, and terms over all its outputs
    space: Workspace


class Machine(Backend):
    def __init__(self, cpu: Cpu | None = None) -> None:
        self.cpu = cpu or host_cpu()
        self._opcodes, self._memory = {FLOAT32: _USUAL, FLOAT64: _USUAL | _WITH_POW}, _Memory()

    def values(self, programs: Programs, data: Columns) -> NDArray[Any]:
        machine, space, _ = self._prepare(programs, None, data)
        lines = empty_lines(len(programs.outputs), data.row_count, data.form)
        run_stores(machine.address, programs, data.table, space, lines)
        return lines

    def fold(self, programs: Programs, data: Dataset, reduction: Reduction) -> Floats:
        machine, space, _ = self._prepare(programs, reduction, data)
        totals = zero_totals(programs, reduction)
        run_folds(machine.address, programs, data.table, space, totals)
        return totals

    def products(self, programs: Programs, data: Columns, wanted: Flags) -> Floats:
        machine, space, most_outputs = self._prepare(programs, None, data)
        products = np.zeros((len(programs.outputs), most_outputs))
        lines = empty_lines(whole_blocks(most_outputs), min(PRODUCT_TILE_ROWS, data.row_count), data.form)
        lines[:] = 0  # subnormal leftovers in the spare lines would be slow
        run_products(machine.address, programs, data.table, space, wanted, lines, products)
        return products

    def _prepare(
        self, programs: Programs, reduction: Reduction | None, data: Columns
    ) -> tuple[NativeFunction, Workspace, int]:
        opcodes, longest, most_outputs = survey(programs)
        room = max(1, longest, most_outputs * (len(reduction.terms.outputs) if reduction else 1))
        if room > self._memory.room:
            self._memory.room, self._memory.space = room, new_workspace(room)
        with _COMPILING:
            self._opcodes[data.form] |= opcodes & _OPERATORS
        return self.compile(self._opcodes[data.form], reduction, data), self._memory.space, most_outputs

    def compile(self, opcode_mask: int, reduction: Reduction | None, data: Columns) -> NativeFunction:
        with _COMPILING:
            return _machine(opcode_mask, reduction, data.form, self.cpu, min(data.padded_count, BLOCK_ROWS))


@functools.lru_cache(maxsize=64)
def _machine(
    mask: int, reduction: Reduction | None, form: FloatFormat, cpu: Cpu, rows: int
) -> NativeFunction:
    opcodes = [op for op in BY_OPCODE if mask >> op & 1]
    sums = reduction and (reduction.terms.code.tolist(), reduction.terms.outputs.tolist(), reduction.combine)
    code = stored_code(
        (mask, sums, form.name, cpu, rows),
        lambda: object_code(machine_text(opcodes, reduction, form, cpu.vector_unit, rows), cpu),
    )
    return NativeFunction(code, cpu)


def new_workspace(room: int) -> Workspace:
    plan, partials = empty_plan(room, room), new_partials(room)
    return Workspace(
        new_frames(program=plan.steps.ctypes.data, partials=partials.ctypes.data), plan, partials
    )


forget_compiled = _machine.cache_clear
