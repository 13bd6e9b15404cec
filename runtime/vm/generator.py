"""Generates the machine: a dispatch loop whose accumulator is a phi, and so stays in registers."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from gpc.codegen.emit.lanes import Lanes, Shape
from gpc.codegen.emit.llvm_function import I64, Emitter
from gpc.codegen.floats import FloatFormat
from gpc.codegen.operators import ADD, BY_OPCODE, DIV, MUL, SUB
from gpc.runtime.frame import Frame, Sink, open_sink, read_constant
from gpc.runtime.losses import Reduction
from gpc.runtime.vm.steps import ACCUMULATOR, END, KINDS, MEMORY, OUTPUT, REGISTERS, SAVE, STEP, handler

# These get code of their own for each kind of operand. For the rest, that gains less than it costs to compile.
_SPECIALISED = (ADD, SUB, MUL, DIV)


def machine_text(opcodes: Iterable[int], reduction: Reduction | None, form: FloatFormat, lanes: int) -> str:
    emitter = Emitter()
    frame, block = Frame(emitter), Shape(emitter, form, lanes * REGISTERS)
    sink = open_sink(frame, block.with_count(lanes), reduction)
    steps = frame.address("program")
    with emitter.loop(emitter.builder.mul(frame.number("row_count"), I64(form.bytes)), block.bytes) as at:
        dispatch = _Dispatch(block, steps, at)
        for op in opcodes:
            dispatch.add_operator(op)
        dispatch.add_output(sink)
        dispatch.add_save()
        dispatch.add_end()
    sink.finish()
    return emitter.finish()


class _Dispatch:
    """Runs the steps on one block of rows."""

    def __init__(self, block: Shape, steps: Any, at: Any) -> None:
        self.block, self.at = block, at
        self.emitter, self.builder = block.emitter, block.emitter.builder
        before, self.top = self.builder.block, self.builder.append_basic_block()
        self.builder.branch(self.top)
        self.builder.position_at_end(self.top)
        self.step = self.emitter.merge([(steps, before)])
        self.accumulator = Lanes(block, self.emitter.merge([(block.splat(0.0).value, before)]))
        invalid = self.builder.append_basic_block()
        self.switch = self.builder.switch(self.emitter.field(self.step, STEP, "handler"), invalid)
        self.builder.position_at_end(invalid)
        self.builder.unreachable()

    def add_operator(self, op: int) -> None:
        operator = BY_OPCODE[op]
        variants = list(product(KINDS, repeat=operator.arity))
        for group in [[kinds] for kinds in variants] if op in _SPECIALISED else [variants]:
            self._add(op, group, operator.lanes)

    def add_output(self, sink: Sink) -> None:
        def put(value: Lanes) -> Lanes:
            sink.put(self.emitter.field(self.step, STEP, "right"), value, self.at)
            return value

        self._add(OUTPUT, [(kind,) for kind in KINDS], put)

    def add_save(self) -> None:
        self._begin(SAVE, ACCUMULATOR, ACCUMULATOR)
        self.accumulator.store(self.emitter.address_field(self.step, STEP, "left"))
        self._go_on(self.accumulator)

    def add_end(self) -> None:
        self._begin(END, ACCUMULATOR, ACCUMULATOR)

    def _add(self, op: int, variants: list[tuple[int, ...]], compute: Callable[..., Lanes]) -> None:
        """An entry for each variant, which fetches the operands, and one body for them all."""
        body = self.builder.append_basic_block()
        arrivals = []
        for kinds in variants:
            self._begin(op, kinds[0], kinds[-1])
            fetched = [
                self._operand(side, kind) for side, kind in zip(("left", "right"), kinds, strict=False)
            ]
            arrivals.append([(operand.value, self.builder.block) for operand in fetched])
            self.builder.branch(body)
        self.builder.position_at_end(body)
        operands = [Lanes(self.block, self.emitter.merge(side)) for side in zip(*arrivals, strict=True)]
        self._go_on(compute(*operands))

    def _begin(self, op: int, left_kind: int, right_kind: int) -> None:
        entry = self.builder.append_basic_block()
        self.switch.add_case(I64(handler(op, left_kind, right_kind)), entry)
        self.builder.position_at_end(entry)

    def _operand(self, side: str, kind: int) -> Lanes:
        if kind == ACCUMULATOR:
            return self.accumulator
        address = self.emitter.address_field(self.step, STEP, side)
        if kind != MEMORY:
            return read_constant(self.block, address)
        moved = self.builder.and_(self.emitter.field(self.step, STEP, f"{side}_moves"), self.at)
        return self.block.load(self.emitter.offset(address, moved))

    def _go_on(self, result: Lanes) -> None:
        self.step.add_incoming(self.emitter.offset(self.step, STEP.itemsize), self.builder.block)
        self.accumulator.value.add_incoming(result.value, self.builder.block)
        self.builder.branch(self.top)
