"""Stand-ins for `Lanes` that write a routine, so that C without libm uses the same definitions as LLVM."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

from gpc.codegen.elementary.tools import times_two_factors
from gpc.codegen.floats import FloatFormat
from gpc.codegen.routines.steps import Kind, OutOfReach
from gpc.codegen.routines.writer import Writer

_NEGLIGIBLE = 0.25  # of the tolerance


@dataclass(frozen=True)
class Trace:
    """`tolerance` is the relative error that the function being written may have."""

    writer: Writer
    form: FloatFormat
    tolerance: float

    def splat(self, number: float) -> Number:
        return Number(self, self.writer.constant(number))


@dataclass(frozen=True, eq=False)
class _Traced:
    shape: Trace
    step: int

    @property
    def bounds(self) -> tuple[float, float]:
        return self.shape.writer.hull(self.step)

    def _apply(self, op: str, *others: _Traced) -> int:
        return self.shape.writer.apply(op, self.step, *(other.step for other in others))


class Flag(_Traced):
    def __and__(self, other: Flag) -> Flag:
        return Flag(self.shape, self._apply("both", other))

    def __or__(self, other: Flag) -> Flag:
        return Flag(self.shape, self._apply("either", other))

    def __invert__(self) -> Flag:
        return Flag(self.shape, self._apply("not"))

    def choose(self, if_true: Number | float, if_false: Number | float) -> Number:
        sides = (side if isinstance(side, Number) else self.shape.splat(side) for side in (if_true, if_false))
        return Number(self.shape, self._apply("select", *sides))


class Pattern(_Traced):
    def _like(self, other: Pattern | int, kind: Kind = Kind.BITS) -> Pattern:
        return (
            other
            if isinstance(other, Pattern)
            else Pattern(self.shape, self.shape.writer.constant(other, kind))
        )

    def __add__(self, other: Pattern | int) -> Pattern:
        return Pattern(self.shape, self._apply("add", self._like(other)))

    def __sub__(self, other: Pattern | int) -> Pattern:
        return Pattern(self.shape, self._apply("sub", self._like(other)))

    def __and__(self, other: Pattern | int) -> Pattern:
        return Pattern(self.shape, self._apply("and", self._like(other)))

    def __xor__(self, other: Pattern | int) -> Pattern:
        return Pattern(self.shape, self._apply("xor", self._like(other)))

    def __lshift__(self, places: int) -> Pattern:
        return Pattern(self.shape, self._apply("shl", self._like(places, Kind.WHOLE)))

    def __rshift__(self, places: int) -> Pattern:
        return Pattern(self.shape, self._apply("shr", self._like(places, Kind.WHOLE)))

    def __gt__(self, other: Pattern) -> Flag:
        return Flag(self.shape, other._apply("less", self))

    def is_negative(self) -> Flag:
        return self._like(0) > self

    def as_float(self) -> Number:
        return Number(self.shape, self._apply("from_bits"))


class Number(_Traced):
    unit = SimpleNamespace(has_fma=False, has_ldexp=True)

    @property
    def form(self) -> FloatFormat:
        return self.shape.form

    @property
    def tolerance(self) -> float:
        return self.shape.tolerance

    def like(self, other: Number | float) -> Number:
        return other if isinstance(other, Number) else self.shape.splat(other)

    def _with(self, op: str, *others: Number | float) -> Number:
        return Number(self.shape, self._apply(op, *map(self.like, others)))

    def __add__(self, other: Number | float) -> Number:
        return self._with("add", other)

    def __sub__(self, other: Number | float) -> Number:
        return self._with("sub", other)

    def __mul__(self, other: Number | float) -> Number:
        return self._with("mul", other)

    def __truediv__(self, other: Number | float) -> Number:
        return self._with("div", other)

    def __rsub__(self, other: float) -> Number:
        return self.like(other) - self

    def __neg__(self) -> Number:
        return self._with("neg")

    def __abs__(self) -> Number:
        return -self if self.bounds[1] < 0 else self._with("abs")

    def __lt__(self, other: Number | float) -> Flag:
        return Flag(self.shape, self._apply("less", self.like(other)))

    def __le__(self, other: Number | float) -> Flag:
        return Flag(self.shape, self._apply("at_most", self.like(other)))

    def __gt__(self, other: Number | float) -> Flag:
        return self.like(other) < self

    def equals(self, other: Number | float) -> Flag:
        return (self <= other) & (self.like(other) <= self)

    def is_nan(self) -> Flag:
        return ~(self <= math.inf)

    def sqrt(self) -> Number:
        return self._with("sqrt")

    def fma(self, factor: Number | float, addend: Number | float) -> Number:
        """Never fused. A term too small to matter is left out."""
        product, addend = self * factor, self.like(addend)
        is_loose = self.tolerance > self.form.epsilon
        if is_loose and product._magnitude <= _NEGLIGIBLE * self.tolerance * min(addend._magnitude, 1.0):
            return addend
        return product + addend

    def ldexp(self, exponent: Pattern) -> Number:
        """For a number near one. Within the normal range it is enough to add to the exponent."""
        if max(map(abs, exponent.bounds)) < self.form.exponent_bias - 2:
            return (self.bits() + (exponent << self.form.fraction_bits)).as_float()
        return times_two_factors(self, exponent)  # type: ignore[arg-type,return-value]

    def with_sign_of(self, other: Number) -> Number:
        """For a number that is not negative."""
        return (other < 0.0).choose(-self, self)

    def bits(self) -> Pattern:
        return Pattern(self.shape, self._apply("to_bits"))

    def convert(self, form: FloatFormat) -> Number:
        """A double would cost a small chip kilobytes, so the extra precision is done without."""
        return self

    def patched(
        self,
        argument: Number,
        is_rare: Callable[[Number], Flag],
        slow: Callable[[Number], Number],
        count: int,
    ) -> Number:
        if self.shape.writer.known(is_rare(argument).step) is not False:
            raise OutOfReach(
                f"an angle reaches {argument.bounds[1]:.3g}, too far for {self.form.name} without libm"
            )
        return self

    @property
    def _magnitude(self) -> float:
        return max(map(abs, self.bounds))
