"""The one argument of every generated function, and what such a function does with a program's outputs."""

import math
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.emit.lanes import Lanes, Shape
from gpc.codegen.emit.llvm import emit_outputs
from gpc.codegen.emit.llvm_function import I1, I64, Emitter, field_offset
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import INSTRUCTION
from gpc.codegen.operators import BY_NAME
from gpc.runtime.dataset import Table, aligned
from gpc.runtime.losses import TEMPLATE_INPUTS, WEIGHT_COLUMNS, Reduction

# Addresses, and distances in bytes. Each address of rows points at the first row that is to be run.
FRAME = np.dtype(
    [
        (name, "i8")
        for name in (
            "program",  # the machine's steps, or the IR from which a compiled function reads its constants
            "output_count",
            "row_count",  # a multiple of the function's width
            "inputs",
            "column_stride",
            "row_stride",
            "extras",  # the first of a dataset's extra columns
            "weights_from",  # earlier rows weigh as much as the block here, which so stays in cache
            "results",
            "result_stride",
            "partials",  # room for a vector for each output and term of a reduction
        )
    ]
)
CONSTANT_OFFSET = field_offset(INSTRUCTION, "constant")
LARGEST_VECTOR_BYTES = 64


def new_frames(**fields: int) -> NDArray[np.void]:
    """An array of one frame."""
    return np.array([tuple(fields.get(name, 0) for name in FRAME.names or ())], FRAME)


def new_partials(count: int) -> NDArray[np.uint8]:
    return aligned(count * LARGEST_VECTOR_BYTES, np.uint8)


def describe_tile(frame: Any, table: Table, first: int, most_rows: int) -> None:
    """Point a frame at the rows from `first` on. This also runs inside kernels."""
    frame["row_count"] = min(most_rows, table.padded_count - first)
    frame["row_stride"], frame["column_stride"] = table.row_stride, table.column_stride
    frame["inputs"] = table.address + first * table.row_stride
    frame["extras"] = frame["inputs"] + table.input_count * table.column_stride
    frame["weights_from"] = (table.equal_weights_until - first) * table.row_stride


class Frame:
    """Reads the frame from inside the function that is being emitted."""

    def __init__(self, emitter: Emitter) -> None:
        self.emitter = emitter

    def number(self, name: str) -> Any:
        return self.emitter.field(self.emitter.argument, FRAME, name)

    def address(self, name: str) -> Any:
        return self.emitter.address_field(self.emitter.argument, FRAME, name)


class Sink(Protocol):
    def put(self, place: Any, value: Lanes, at: Any) -> None:
        """Take output number `place`, for the rows that start `at` bytes into a line."""

    def is_settled(self) -> Any:
        """Whether no further row could change the results."""

    def finish(self) -> None: ...


def open_sink(frame: Frame, register: Shape, reduction: Reduction | None) -> Sink:
    return _Fold(frame, register, reduction) if reduction else _Store(frame)


class _Store:
    """Writes a line of results for each output."""

    def __init__(self, frame: Frame) -> None:
        self.emitter = frame.emitter
        self.results, self.stride = frame.address("results"), frame.number("result_stride")

    def put(self, place: Any, value: Lanes, at: Any) -> None:
        value.store(self.emitter.offset(self.emitter.element(self.results, place, self.stride), at))

    def is_settled(self) -> Any:
        return I1(False)

    def finish(self) -> None:
        pass


class _Fold:
    """Folds a reduction's terms into a vector each, and at the end into float64 results."""

    def __init__(self, frame: Frame, register: Shape, reduction: Reduction) -> None:
        self.frame, self.emitter, self.register = frame, frame.emitter, register
        self.terms, self.combine = reduction.terms, BY_NAME[reduction.combine].lanes
        self.partials, self.extras = frame.address("partials"), frame.address("extras")
        self.column_stride, self.weights_from = frame.number("column_stride"), frame.number("weights_from")
        self.total_count = self.emitter.builder.mul(
            frame.number("output_count"), I64(len(self.terms.outputs))
        )
        with self.emitter.loop(self.total_count) as index:
            register.splat(0.0).store(self._partial(self.partials, index))

    def put(self, place: Any, value: Lanes, at: Any) -> None:
        emitter, shape = self.emitter, value.shape

        def read(column: int) -> Lanes:
            if column == 0:
                return value
            line = emitter.element(self.extras, column - 1, self.column_stride)
            if TEMPLATE_INPUTS[column] in WEIGHT_COLUMNS:
                return shape.load(
                    emitter.offset(line, emitter.call("llvm.smax.i64", I64, at, self.weights_from))
                )
            return shape.load(emitter.offset(line, at))

        terms = emit_outputs(
            self.terms, read, lambda number: shape.splat(self.terms.code["constant"][number])
        )
        first = emitter.element(self.partials, place, len(terms) * self.register.bytes)
        for index, term in enumerate(terms):
            address = self._partial(first, index)
            folded = term.folded(self.combine, self.register.count)
            self.combine(self.register.load(address), folded).store(address)

    def is_settled(self) -> Any:
        """A fault in the only output is final."""
        builder = self.emitter.builder
        is_alone = builder.icmp_signed("==", self.frame.number("output_count"), I64(1))
        return builder.and_(is_alone, (~(abs(self.register.load(self.partials)) < math.inf)).any())

    def finish(self) -> None:
        results = self.frame.address("results")
        with self.emitter.loop(self.total_count) as index:
            total = self.register.load(self._partial(self.partials, index)).convert(FLOAT64)
            total = total.folded(self.combine, 1)
            address = self.emitter.element(results, index, FLOAT64.bytes)
            self.combine(total.shape.load(address), total).store(address)

    def _partial(self, first: Any, index: Any) -> Any:
        return self.emitter.element(first, index, self.register.bytes)


def read_constant(shape: Shape, address: Any) -> Lanes:
    """Constants are float64 in the IR, whatever the format that runs."""
    return shape.broadcast(shape.emitter.builder.load(address, typ=Shape(shape.emitter, FLOAT64, 1).element))
