"""Generates the machine: a dispatch loop whose accumulator is a phi, and so stays in registers."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from gpc.codegen.emit.lanes import Lanes, Shape
from gpc.codegen.emit.llvm_function import I64, Emitter, VectorUnit
from gpc.codegen.floats import FloatFormat
from gpc.codegen.operators import ADD, BY_OPCODE, DIV, MUL, SUB
from gpc.runtime.dataset import BLOCK_ROWS
from gpc.runtime.frame import Frame, Sink, open_sink, read_constant
from gpc.runtime.losses import Reduction
from gpc.runtime.vm.steps import ACCUMULATOR, KINDS, MEMORY, OUTPUT, REGISTERS, SAVE, STEP, handler

# These get code of their own for each kind of operand. The rest would gain less than it costs to compile.
_SPECIALISED = (ADD, SUB, MUL, DIV)
_SIDES = ("left", "right")


def machine_text(
    opcodes: Iterable[int],
    reduction: Reduction | None,
    form: FloatFormat,
    unit: VectorUnit,
    most_rows: int = BLOCK_ROWS,
) -> str:
    emitter = Emitter(unit)
    frame, register = Frame(emitter), Shape.of_register(emitter, form)
    sink, block = (
        open_sink(frame, register, reduction),
        register.with_count(min(register.count * REGISTERS, most_rows)),
    )
    steps, last_place = frame.address("program"), emitter.builder.sub(frame.number("output_count"), I64(1))
    done = emitter.builder.append_basic_block()
    with emitter.loop(emitter.builder.mul(frame.number("row_count"), I64(form.bytes)), block.bytes) as at:
        dispatch = _Dispatch(block, steps, at)
        for op in opcodes:
            dispatch.add_operator(op)
        dispatch.add_save()
        dispatch.add_output(sink, last_place)
        with emitter.builder.if_then(sink.is_settled(), likely=False):
            emitter.builder.branch(done)
    emitter.builder.branch(done)
    emitter.builder.position_at_end(done)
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
            self._go_on(operator.lanes(*self._fetch(op, group)))

    def add_save(self) -> None:
        self._begin(SAVE, ACCUMULATOR, ACCUMULATOR)
        self._save()
        self._go_on(self.accumulator)

    def add_output(self, sink: Sink, last_place: Any) -> None:
        """Leaves the builder where the program has ended."""
        (value,) = self._fetch(OUTPUT, [(kind,) for kind in KINDS])
        place = self.emitter.field(self.step, STEP, "right")
        sink.put(place, value, self.at)
        with self.builder.if_then(self.builder.icmp_signed("<", place, last_place)):
            self._go_on(value)

    def _fetch(self, op: int, variants: list[tuple[int, ...]]) -> list[Lanes]:
        """An entry for each variant, which reads the operands and goes on to one body for them all."""
        body = self.builder.append_basic_block()
        arrivals = []
        for kinds in variants:
            self._begin(op, kinds[0], kinds[-1])
            if ACCUMULATOR not in kinds:
                self._save()
            fetched = [self._operand(side, kind) for side, kind in zip(_SIDES, kinds, strict=False)]
            arrivals.append([(operand.value, self.builder.block) for operand in fetched])
            self.builder.branch(body)
        self.builder.position_at_end(body)
        return [Lanes(self.block, self.emitter.merge(side)) for side in zip(*arrivals, strict=True)]

    def _save(self) -> None:
        self.accumulator.store(self.emitter.address_field(self.step, STEP, "save"))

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
