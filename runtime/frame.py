"""The one argument of every generated function, and what such a function does with a program's outputs."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.emit.lanes import Lanes, Shape
from gpc.codegen.emit.llvm import emit_outputs
from gpc.codegen.emit.llvm_function import I64, Emitter
from gpc.codegen.floats import FLOAT64
from gpc.codegen.ir import INSTRUCTION
from gpc.codegen.operators import BY_NAME
from gpc.runtime.dataset import Columns
from gpc.runtime.losses import Reduction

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
            "results",
            "result_stride",
            "partials",  # room for a vector for each output and term of a reduction
        )
    ]
)
CONSTANT_OFFSET: int = (INSTRUCTION.fields or {})["constant"][1]
LARGEST_VECTOR_BYTES = 64


def describe_rows(rows: NDArray[Any], results: NDArray[Any]) -> NDArray[np.void]:
    """An array of one frame, for all of the rows."""
    frames = np.zeros(1, FRAME)
    frame = frames[0]
    frame["row_count"], frame["inputs"] = len(rows), rows.ctypes.data
    frame["row_stride"], frame["column_stride"] = rows.strides
    frame["results"], frame["result_stride"] = results.ctypes.data, results.strides[0]
    return frames


def describe(data: Columns, results: NDArray[Any]) -> NDArray[np.void]:
    frames = describe_rows(data.lines.T[: data.padded_count], results)
    frame = frames[0]
    frame["extras"] = frame["inputs"] + data.input_count * frame["column_stride"]
    return frames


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

    def finish(self) -> None:
        pass


class _Fold:
    """Folds a reduction's terms into a vector each, and at the end into float64 results."""

    def __init__(self, frame: Frame, register: Shape, reduction: Reduction) -> None:
        self.frame, self.emitter, self.register = frame, frame.emitter, register
        self.terms, self.combine = reduction.terms, BY_NAME[reduction.combine].lanes
        self.partials, self.extras = frame.address("partials"), frame.address("extras")
        self.column_stride = frame.number("column_stride")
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
            return shape.load(
                emitter.offset(emitter.element(self.extras, column - 1, self.column_stride), at)
            )

        terms = emit_outputs(
            self.terms, read, lambda number: shape.splat(self.terms.code["constant"][number])
        )
        first = emitter.element(self.partials, place, len(terms) * self.register.bytes)
        for index, term in enumerate(terms):
            address = self._partial(first, index)
            folded = term.folded(self.combine, self.register.count)
            self.combine(self.register.load(address), folded).store(address)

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
