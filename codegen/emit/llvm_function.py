"""An LLVM module with one function under construction: its loops, addresses and record fields."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir as llvm

I1, I8, I32, I64 = map(llvm.IntType, (1, 8, 32, 64))
POINTER = llvm.PointerType()
FUNCTION_NAME = "run"

_FIELD_TYPES = {"int32": I32, "int64": I64, "float64": llvm.DoubleType()}


class VectorUnit(NamedTuple):
    """What the code has to know about the CPU that it is written for."""

    register_bytes: int
    has_fma: bool
    has_ldexp: bool


def field_offset(layout: np.dtype[Any], name: str) -> int:
    fields: Any = layout.fields
    return int(fields[name][1])


class Emitter:
    """Emits `void run(void *argument)`."""

    def __init__(self, unit: VectorUnit) -> None:
        self.unit = unit
        self.module = llvm.Module()
        function = llvm.Function(self.module, llvm.FunctionType(llvm.VoidType(), [POINTER]), FUNCTION_NAME)
        function.attributes.add("nounwind")
        self.argument = function.args[0]
        # Stack space is reserved in a block of its own, since only the entry block's is reserved once.
        self._entry = llvm.IRBuilder(function.append_basic_block())
        self.builder = llvm.IRBuilder(function.append_basic_block())
        self._entry.position_before(self._entry.branch(self.builder.block))

    def finish(self) -> str:
        self.builder.ret_void()
        return str(self.module)

    def reserve(self, kind: Any) -> Any:
        space = self._entry.alloca(kind)
        space.type, space.align = POINTER, 64
        return space

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        signature = llvm.FunctionType(result, [argument.type for argument in arguments])
        callee = self.module.globals.get(name) or llvm.Function(self.module, signature, name)
        return self.builder.call(callee, arguments)

    def prefetch(self, address: Any) -> None:
        """Any address will do: a prefetch never faults."""
        for_reading, into_all_caches, as_data = I32(0), I32(3), I32(1)
        self.call("llvm.prefetch.p0", llvm.VoidType(), address, for_reading, into_all_caches, as_data)

    def offset(self, address: Any, byte_count: Any) -> Any:
        distance = I64(byte_count) if isinstance(byte_count, int) else byte_count
        return self.builder.gep(address, [distance], source_etype=I8)

    def element(self, address: Any, index: Any, stride: Any) -> Any:
        """The address of item `index`, where items lie `stride` bytes apart."""
        factors = (I64(factor) if isinstance(factor, int) else factor for factor in (index, stride))
        return self.offset(address, self.builder.mul(*factors))

    def field(self, record: Any, layout: np.dtype[np.void], name: str) -> Any:
        """Read a field of a NumPy record; integers come as 64 bits."""
        kind = _FIELD_TYPES[layout[name].name]
        value = self.builder.load(self._field_address(record, layout, name), typ=kind)
        return self.builder.sext(value, I64) if kind is I32 else value

    def address_field(self, record: Any, layout: np.dtype[np.void], name: str) -> Any:
        return self.builder.load(self._field_address(record, layout, name), typ=POINTER)

    def _field_address(self, record: Any, layout: np.dtype[np.void], name: str) -> Any:
        return self.offset(record, field_offset(layout, name))

    def merge(self, arrivals: Sequence[tuple[Any, Any]]) -> Any:
        """A phi of (value, the block that it arrives from)."""
        phi = self.builder.phi(arrivals[0][0].type)
        for value, block in arrivals:
            phi.add_incoming(value, block)
        return phi

    @contextmanager
    def loop(self, stop: Any, step: int = 1) -> Iterator[Any]:
        """Count from zero while below `stop`. The body runs at least once."""
        builder = self.builder
        before, body, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
        builder.branch(body)
        builder.position_at_end(body)
        counter = self.merge([(I64(0), before)])
        yield counter
        following = builder.add(counter, I64(step))
        counter.add_incoming(following, builder.block)
        builder.cbranch(builder.icmp_signed("<", following, stop), body, after)
        builder.position_at_end(after)
