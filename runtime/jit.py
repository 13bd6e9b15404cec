"""The `jit` back end: one native function for each shape of program, with the constants as arguments."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.emit.lanes import Lanes, Shape
from gpc.codegen.emit.llvm import emit_outputs
from gpc.codegen.emit.llvm_function import I64, Emitter, VectorUnit
from gpc.codegen.floats import FloatFormat, float_format
from gpc.codegen.ir import INSTRUCTION, Floats, Programs, constant_positions, program_count, section
from gpc.runtime.backend import TILE_ROWS, Backend, zero_totals
from gpc.runtime.dataset import Columns, Dataset, empty_lines
from gpc.runtime.frame import (
    CONSTANT_OFFSET,
    Frame,
    describe_tile,
    new_frames,
    new_partials,
    open_sink,
    read_constant,
)
from gpc.runtime.losses import Reduction
from gpc.runtime.native import Cpu, NativeFunction, host_cpu, object_code

_ROWS_AHEAD = 64
# A function takes some 60 kB. A back end keeps a population's worth while it lives, and the process a few.
_KEPT_BY_BACKEND, _KEPT_BY_PROCESS = 2048, 128
_FIELDS_OF_SHAPE = ("op", "left", "right", "column")


class Layout(NamedTuple):
    """How the rows lie in memory."""

    form: FloatFormat
    is_strided: bool  # a column's values are not next to each other

    @classmethod
    def of(cls, rows: NDArray[Any]) -> Layout:
        return cls(float_format(rows.dtype), rows.strides[0] != rows.itemsize)


class Jit(Backend):
    def __init__(self, cpu: Cpu | None = None) -> None:
        self.cpu = cpu or host_cpu()
        self._compiled = functools.lru_cache(maxsize=_KEPT_BY_BACKEND)(_compiled)

    def values(self, programs: Programs, data: Columns) -> NDArray[Any]:
        lines = empty_lines(len(programs.outputs), data.row_count, data.form)
        self._run_each(programs, data, None, lines, tile_rows=data.table.padded_count)
        return lines

    def fold(self, programs: Programs, data: Dataset, reduction: Reduction) -> Floats:
        totals = zero_totals(programs, reduction)
        self._run_each(
            programs, data, reduction, totals, TILE_ROWS
        )  # longer sums would lose float32's digits
        return totals

    def _run_each(
        self,
        programs: Programs,
        data: Columns,
        reduction: Reduction | None,
        results: NDArray[Any],
        tile_rows: int,
    ) -> None:
        table, partials = data.table, new_partials(results.size if reduction else 0)
        for index in range(program_count(programs)):
            program = section(programs, index, index + 1)
            function = self.compile(program, reduction, data.form, Layout(data.form, is_strided=False))
            frames = _frames(program, results[programs.output_starts[index] :], partials=partials.ctypes.data)
            for first in range(0, table.padded_count, tile_rows):
                describe_tile(frames[0], table, first, tile_rows)
                function.call(frames.ctypes.data)

    def compile(
        self, program: Programs, reduction: Reduction | None, form: FloatFormat, layout: Layout
    ) -> NativeFunction:
        shape = np.zeros(len(program.code), INSTRUCTION)
        for name in _FIELDS_OF_SHAPE:
            shape[name] = program.code[name]
        return self._compiled(shape.tobytes(), program.outputs.tobytes(), reduction, form, layout, self.cpu)


def run_on_rows(
    function: NativeFunction, program: Programs, rows: NDArray[Any], results: NDArray[Any]
) -> None:
    """Read the rows where they lie. Their number must be a multiple of the vector width, and not zero."""
    row_stride, column_stride = rows.strides
    place = {"inputs": rows.ctypes.data, "row_stride": row_stride, "column_stride": column_stride}
    frames = _frames(program, results, row_count=len(rows), **place)
    function.call(frames.ctypes.data)


def _frames(program: Programs, results: NDArray[Any], **fields: int) -> NDArray[np.void]:
    return new_frames(
        program=program.code.ctypes.data,
        output_count=len(program.outputs),
        results=results.ctypes.data,
        result_stride=results.strides[0],
        **fields,
    )


@functools.lru_cache(maxsize=_KEPT_BY_PROCESS)
def _compiled(
    code: bytes, outputs: bytes, reduction: Reduction | None, form: FloatFormat, layout: Layout, cpu: Cpu
) -> NativeFunction:
    instructions, values = np.frombuffer(code, INSTRUCTION), np.frombuffer(outputs, np.int64)
    program = Programs(instructions, np.array([0, len(instructions)]), values, np.array([0, len(values)]))
    return NativeFunction(
        object_code(function_text(program, reduction, form, layout, cpu.vector_unit), cpu), cpu
    )


def function_text(
    program: Programs, reduction: Reduction | None, form: FloatFormat, layout: Layout, unit: VectorUnit
) -> str:
    emitter = Emitter(unit)
    frame, register = Frame(emitter), Shape.of_register(emitter, form)
    sink, source = open_sink(frame, register, reduction), Shape(emitter, layout.form, register.count)
    code, inputs = frame.address("program"), frame.address("inputs")
    row_stride, column_stride = frame.number("row_stride"), frame.number("column_stride")
    constants = {
        value: read_constant(register, emitter.offset(code, value * INSTRUCTION.itemsize + CONSTANT_OFFSET))
        for value in constant_positions(program).tolist()
    }
    with emitter.loop(frame.number("row_count"), step=register.count) as row:
        first = emitter.element(inputs, row, row_stride)
        if layout.is_strided:  # left to itself, the CPU fetches too little ahead of such scattered reads
            for lane in range(register.count):
                emitter.prefetch(emitter.element(first, _ROWS_AHEAD + lane, row_stride))

        def read_input(column: int) -> Lanes:
            address = emitter.element(first, column, column_stride)
            return (
                source.gather(address, row_stride) if layout.is_strided else source.load(address)
            ).convert(form)

        at = emitter.builder.mul(row, I64(form.bytes))
        for place, output in enumerate(emit_outputs(program, read_input, constants.__getitem__)):
            sink.put(place, output, at)
    sink.finish()
    return emitter.finish()


forget_compiled = _compiled.cache_clear
