"""LLVM vectors with Python's operators, so that vector code reads as arithmetic."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir as llvm

from gpc.codegen.emit.llvm_function import I1, I32, I64, Emitter, VectorUnit
from gpc.codegen.floats import FLOAT32, FLOAT64, FloatFormat

_FLOAT_TYPES = {FLOAT32: llvm.FloatType(), FLOAT64: llvm.DoubleType()}


class _Splat(llvm.Constant):  # type: ignore[misc]
    """One number in every lane. llvmlite would spell out each lane, and the text would be slow to build."""

    def __init__(self, vector_type: Any, number: float) -> None:
        self.type, self.constant = vector_type, [vector_type.element(number)] * vector_type.count

    def _get_reference(self) -> str:
        return f"splat ({self.constant[0]})"


@dataclass(frozen=True)
class Shape:
    """A vector type in the function being emitted: `count` lanes of one float format."""

    emitter: Emitter
    form: FloatFormat
    count: int

    @classmethod
    def of_register(cls, emitter: Emitter, form: FloatFormat) -> Shape:
        return cls(emitter, form, emitter.unit.register_bytes // form.bytes)

    @property
    def element(self) -> Any:
        return _FLOAT_TYPES[self.form]

    @property
    def type(self) -> Any:
        return llvm.VectorType(self.element, self.count)

    @property
    def bytes(self) -> int:
        return self.count * self.form.bytes

    def with_count(self, count: int) -> Shape:
        return Shape(self.emitter, self.form, count)

    def splat(self, number: float) -> Lanes:
        return Lanes(self, _Splat(self.type, number))

    def broadcast(self, double: Any) -> Lanes:
        """Every lane set to an LLVM double, rounded to this format."""
        builder = self.emitter.builder
        scalar = double if self.form is FLOAT64 else builder.fptrunc(double, self.element)
        first = builder.insert_element(_Splat(self.type, 0.0), scalar, I32(0))
        return Lanes(self, builder.shuffle_vector(first, first, _Splat(llvm.VectorType(I32, self.count), 0)))

    def load(self, address: Any) -> Lanes:
        return Lanes(self, self.emitter.builder.load(address, typ=self.type, align=self.form.bytes))

    def gather(self, address: Any, stride: Any) -> Lanes:
        """Lanes that lie `stride` bytes apart. Single loads beat the gather instructions."""
        builder = self.emitter.builder
        vector = _Splat(self.type, 0.0)
        for lane in range(self.count):
            lane_address = self.emitter.offset(address, builder.mul(stride, I64(lane)))
            vector = builder.insert_element(vector, builder.load(lane_address, typ=self.element), I32(lane))
        return Lanes(self, vector)


@dataclass(frozen=True, eq=False)
class _Vector:
    shape: Shape
    value: Any

    @property
    def _builder(self) -> Any:
        return self.shape.emitter.builder


class Mask(_Vector):
    """A truth value for each lane."""

    def __and__(self, other: Mask) -> Mask:
        return Mask(self.shape, self._builder.and_(self.value, other.value))

    def __or__(self, other: Mask) -> Mask:
        return Mask(self.shape, self._builder.or_(self.value, other.value))

    def __invert__(self) -> Mask:
        return Mask(self.shape, self._builder.xor(self.value, _Splat(self.value.type, True)))

    def choose(self, if_true: Lanes | float, if_false: Lanes | float) -> Lanes:
        sides = (side if isinstance(side, Lanes) else self.shape.splat(side) for side in (if_true, if_false))
        return Lanes(self.shape, self._builder.select(self.value, *(side.value for side in sides)))

    def any(self) -> Any:
        name = f"llvm.vector.reduce.or.v{self.shape.count}i1"
        return self.shape.emitter.call(name, I1, self.value)


class Bits(_Vector):
    """The lanes' bit patterns, as signed integers that wrap around."""

    def _apply(self, instruction: str, other: Bits | int) -> Bits:
        operand = other.value if isinstance(other, Bits) else _Splat(self.value.type, other)
        return Bits(self.shape, getattr(self._builder, instruction)(self.value, operand))

    def __add__(self, other: Bits | int) -> Bits:
        return self._apply("add", other)

    def __sub__(self, other: Bits | int) -> Bits:
        return self._apply("sub", other)

    def __and__(self, other: Bits | int) -> Bits:
        return self._apply("and_", other)

    def __xor__(self, other: Bits | int) -> Bits:
        return self._apply("xor", other)

    def __lshift__(self, places: int) -> Bits:
        return self._apply("shl", places)

    def __rshift__(self, places: int) -> Bits:
        return self._apply("ashr", places)

    def __gt__(self, other: Bits) -> Mask:
        return Mask(self.shape, self._builder.icmp_signed(">", self.value, other.value))

    def is_negative(self) -> Mask:
        return Mask(self.shape, self._builder.icmp_signed("<", self.value, _Splat(self.value.type, 0)))

    def as_float(self) -> Lanes:
        return Lanes(self.shape, self._builder.bitcast(self.value, self.shape.type))


class Lanes(_Vector):
    """A vector of floats. Every operation rounds as IEEE 754 says; only `fma` may or may not fuse."""

    bounds = (-math.inf, math.inf)

    @property
    def form(self) -> FloatFormat:
        return self.shape.form

    @property
    def tolerance(self) -> float:
        """The relative error that an approximation may add."""
        return self.form.epsilon / 2

    @property
    def unit(self) -> VectorUnit:
        return self.shape.emitter.unit

    def like(self, other: Lanes | float) -> Lanes:
        return other if isinstance(other, Lanes) else self.shape.splat(other)

    def _apply(self, instruction: str, other: Lanes | float) -> Lanes:
        return Lanes(self.shape, getattr(self._builder, instruction)(self.value, self.like(other).value))

    def _compare(self, relation: str, other: Lanes | float) -> Mask:
        return Mask(self.shape, self._builder.fcmp_ordered(relation, self.value, self.like(other).value))

    def intrinsic(self, name: str, *others: Lanes | float) -> Lanes:
        operands = (self.like(operand).value for operand in (self, *others))
        full_name = f"llvm.{name}.v{self.shape.count}f{self.form.bits}"
        return Lanes(self.shape, self.shape.emitter.call(full_name, self.shape.type, *operands))

    def __add__(self, other: Lanes | float) -> Lanes:
        return self._apply("fadd", other)

    def __sub__(self, other: Lanes | float) -> Lanes:
        return self._apply("fsub", other)

    def __mul__(self, other: Lanes | float) -> Lanes:
        return self._apply("fmul", other)

    def __truediv__(self, other: Lanes | float) -> Lanes:
        return self._apply("fdiv", other)

    def __rsub__(self, other: float) -> Lanes:
        return self.like(other) - self

    def __neg__(self) -> Lanes:
        return Lanes(self.shape, self._builder.fneg(self.value))

    def __abs__(self) -> Lanes:
        return self.intrinsic("fabs")

    def __lt__(self, other: Lanes | float) -> Mask:
        return self._compare("<", other)

    def __le__(self, other: Lanes | float) -> Mask:
        return self._compare("<=", other)

    def __gt__(self, other: Lanes | float) -> Mask:
        return self._compare(">", other)

    def equals(self, other: Lanes | float) -> Mask:
        return self._compare("==", other)

    def is_nan(self) -> Mask:
        return Mask(self.shape, self._builder.fcmp_unordered("uno", self.value, self.value))

    def sqrt(self) -> Lanes:
        return self.intrinsic("sqrt")

    def fma(self, factor: Lanes | float, addend: Lanes | float) -> Lanes:
        return self.intrinsic("fmuladd", factor, addend)

    def ldexp(self, exponent: Bits) -> Lanes:
        count = self.shape.count
        narrow = self._builder.trunc(exponent.value, llvm.VectorType(I32, count))
        name = f"llvm.ldexp.v{count}f{self.form.bits}.v{count}i32"
        return Lanes(self.shape, self.shape.emitter.call(name, self.shape.type, self.value, narrow))

    def with_sign_of(self, other: Lanes) -> Lanes:
        return self.intrinsic("copysign", other)

    def bits(self) -> Bits:
        integers = llvm.VectorType(llvm.IntType(self.form.bits), self.shape.count)
        return Bits(self.shape, self._builder.bitcast(self.value, integers))

    def convert(self, form: FloatFormat) -> Lanes:
        if form is self.form:
            return self
        shape = Shape(self.shape.emitter, form, self.shape.count)
        instruction = self._builder.fpext if form is FLOAT64 else self._builder.fptrunc
        return Lanes(shape, instruction(self.value, shape.type))

    def store(self, address: Any) -> None:
        self._builder.store(self.value, address, align=self.form.bytes)

    def folded(self, combine: Callable[[Lanes, Lanes], Lanes], count: int) -> Lanes:
        """Combine the two halves of the vector, again and again, until `count` lanes are left."""
        if self.shape.count <= count:
            return self
        half = self.shape.with_count(self.shape.count // 2)
        picks = (llvm.VectorType(I32, half.count)([*range(at, at + half.count)]) for at in (0, half.count))
        low, high = (Lanes(half, self._builder.shuffle_vector(self.value, self.value, at)) for at in picks)
        return combine(low, high).folded(combine, count)

    def patched(
        self, argument: Lanes, is_rare: Callable[[Lanes], Mask], slow: Callable[[Lanes], Lanes], count: int
    ) -> Lanes:
        """These lanes, with `slow(argument)` in those where the argument is rare.

        The slow code is emitted once, for `count` lanes, and runs only on pieces that hold a rare lane.
        """
        emitter, piece = self.shape.emitter, self.shape.with_count(min(count, self.shape.count))
        arguments, results = emitter.reserve(self.shape.type), emitter.reserve(self.shape.type)
        usual = self._builder.block
        with self._builder.if_then(is_rare(argument).any(), likely=False):
            argument.store(arguments)
            self.store(results)
            with emitter.loop(I64(self.shape.bytes), step=piece.bytes) as at:
                part, result = piece.load(emitter.offset(arguments, at)), emitter.offset(results, at)
                rare = is_rare(part)
                with self._builder.if_then(rare.any()):
                    rare.choose(slow(part), piece.load(result)).store(result)
            mended, unusual = self.shape.load(results), self._builder.block
        return Lanes(self.shape, emitter.merge([(self.value, usual), (mended.value, unusual)]))
