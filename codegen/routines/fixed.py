"""Fixed-point arithmetic in 32 bits. Each result's scale follows from its bounds and its allowance."""

import math
from collections.abc import Sequence

import numpy as np

from gpc.codegen.routines.arithmetic import Arithmetic, Operand, Value
from gpc.codegen.routines.primitives import MUL_HIGH_ERROR
from gpc.codegen.routines.steps import LARGEST_WHOLE, OutOfReach

WORD_BITS = 31  # without the sign
_LARGEST_PLAIN_SHIFT = 30  # callers write 1 << shift
_ROUNDING_ROOM = 1 + 2**-28
_FINEST = 1 << 16  # a shift beyond that of any float64


def shift_within(allowance: float) -> int:
    """The least shift whose last place is within the allowance."""
    return 1 - math.frexp(allowance)[1] if allowance > 0 else _FINEST


def shift_filling(magnitude: float, bits: int) -> int:
    """The greatest shift at which the magnitude has so many bits."""
    if not math.isfinite(magnitude):
        raise OutOfReach("a value has no bounds")
    return bits - math.frexp(magnitude * _ROUNDING_ROOM)[1]


class FixedPoint(Arithmetic):
    def has(self, name: str) -> bool:
        return name in ("add", "sub", "mul", "div", "neg", "abs", "square", "min", "max", "less")

    def _apply(self, name: str, operands: Sequence[Operand], allowance: float) -> Operand:
        a, b = operands[0], operands[-1]
        if name in ("mul", "square"):
            return self._product(a, b, allowance)
        if name == "div" and b == 0.0:
            raise OutOfReach("a divisor is too small for its scale")
        if name == "div":
            return (
                self._quotient(a, b, allowance)
                if isinstance(b, Value)
                else self._product(a, 1 / b, allowance)
            )
        if name in ("neg", "abs"):
            return self._unary(name, a)
        for lower, higher in ((a, b), (b, a)) if name in ("min", "max") else ():
            if (self.reach(lower)[1] <= self.reach(higher)[0]).all():  # the other must not set the scale
                return lower if name == "min" else higher
        shift = self._common_shift(a, b, 0.0 if name == "less" else allowance)
        result = self.writer.apply(name, self.at(a, shift), self.at(b, shift))
        if name != "less":
            return self.operand(result, shift)
        return self.operand(self.writer.apply("select", result, *map(self.writer.constant, (1, 0))))

    def clamp(self, x: Value, low: float, high: float) -> Operand:
        least, most = math.ceil(math.ldexp(low, x.shift)), math.floor(math.ldexp(high, x.shift))
        if least >= most:
            return (low + high) / 2
        raised = self.writer.apply("max", x.step, self.writer.constant(max(least, -LARGEST_WHOLE)))
        return self.operand(
            self.writer.apply("min", raised, self.writer.constant(min(most, LARGEST_WHOLE))), x.shift
        )

    def result(self, x: Operand, allowance: float) -> Value:
        """With a shift from 0 to 30, unless the numbers are too large or too small for that."""
        fullest = shift_filling(self.magnitude(x), WORD_BITS)
        shift = x.shift if isinstance(x, Value) else self._exact_shift(x, 0, fullest, 0.0)
        shift = min(max(shift, min(0, fullest)), max(_LARGEST_PLAIN_SHIFT, shift_within(allowance)))
        return Value(self.at(x, shift), shift)

    def at(self, x: Operand, shift: int) -> int:
        """The step that holds x times 2**shift. Bits that do not fit are dropped."""
        if isinstance(x, float):
            return self.writer.constant(round(math.ldexp(x, shift)))
        if shift > x.shift:  # C leaves a left shift of a negative number undefined
            return self.writer.apply(
                "mul", x.step, self.writer.constant(1 << min(shift - x.shift, WORD_BITS))
            )
        return self.writer.apply("shr", x.step, self.writer.constant(min(x.shift - shift, WORD_BITS)))

    def _unary(self, name: str, x: Operand) -> Operand:
        assert isinstance(x, Value)
        return self.operand(self.writer.apply(name, x.step), x.shift)

    def _common_shift(self, a: Operand, b: Operand, allowance: float) -> int:
        """One of their own if it will do, so that only the other operand has to move."""
        fullest = shift_filling(self.magnitude(a) + self.magnitude(b), WORD_BITS)
        shifts = [x.shift for x in (a, b) if isinstance(x, Value)]
        needed = shift_within(allowance)
        if len(shifts) == 1:
            return self._exact_shift(a if isinstance(a, float) else b, shifts[0], fullest, allowance)
        return min(min(shifts) if needed <= min(shifts) else max(shifts), fullest)

    def _exact_shift(self, number: Operand, least: int, most: int, allowance: float) -> int:
        """The first at which the constant is rounded by no more than the allowance."""
        assert isinstance(number, float)
        return next((shift for shift in range(least, most) if self._lost(number, shift) <= allowance), most)

    def _lost(self, x: Operand, shift: int) -> float:
        if isinstance(x, float):
            return abs(x - math.ldexp(round(math.ldexp(x, shift)), -shift))
        return math.ldexp(1.0, -shift) if shift < x.shift else 0.0

    def _product(self, a: Operand, b: Operand, allowance: float) -> Operand:
        if 0.0 in (a, b):
            return 0.0
        error, *shifts = self._narrow_product(a, b, allowance)
        wide_shifts = [shift_filling(self.magnitude(x), WORD_BITS) for x in (a, b)]
        wide_shift = sum(wide_shifts) - WORD_BITS - 1
        if error <= max(allowance, math.ldexp(MUL_HIGH_ERROR, -wide_shift)):
            return self.operand(
                self.writer.apply("mul", *map(self.at, (a, b), shifts, strict=True)), sum(shifts)
            )
        return self.operand(
            self.writer.apply("mul_high", *map(self.at, (a, b), wide_shifts, strict=True)), wide_shift
        )

    def _narrow_product(self, a: Operand, b: Operand, allowance: float) -> tuple[float, int, int]:
        """The error and the operands' shifts, when they share 31 bits. Leaving one as it is saves a step."""
        sizes = self.magnitude(a), self.magnitude(b)

        def shared(bits: int) -> tuple[float, int, int]:
            first = self._narrowed(a, shift_filling(sizes[0], bits))
            second = self._narrowed(b, shift_filling(sizes[1], WORD_BITS - bits))
            fits = (
                math.ceil(math.ldexp(sizes[0], first)) * math.ceil(math.ldexp(sizes[1], second))
                <= LARGEST_WHOLE
            )
            error = self._lost(a, first) * sizes[1] + self._lost(b, second) * sizes[0]
            return error if fits else math.inf, first, second

        def effort(choice: tuple[float, int, int]) -> tuple[float, int, float]:
            error, *shifts = choice
            moved = {
                (x, at) for x, at in zip((a, b), shifts, strict=True) if isinstance(x, Value) and at < x.shift
            }
            return error if error > allowance else 0.0, len(moved), error

        return min(map(shared, range(1, WORD_BITS)), key=effort)

    def _narrowed(self, x: Operand, shift: int) -> int:
        """A constant sheds its trailing zeros, so that a power of two costs nothing."""
        if isinstance(x, Value):
            return min(shift, x.shift)
        whole = round(math.ldexp(x, shift))
        return shift - ((whole & -whole).bit_length() - 1)

    def _quotient(self, a: Operand, b: Value, allowance: float) -> Operand:
        if a == 0.0:
            return 0.0
        low, high = self.span(b)
        if low < 0 < high:
            raise OutOfReach("a divisor takes both signs")
        if high <= 0:
            a, b = (
                -a if isinstance(a, float) else self._unary("neg", a),
                Value(self.writer.apply("neg", b.step), b.shift),
            )
        fullest = shift_filling(self.magnitude(b), WORD_BITS - 1)
        shift = min(fullest, b.shift)
        b = Value(self.writer.apply("max", self.at(b, shift), self.writer.constant(1)), shift)
        ratio = float((np.abs(self.reach(a)).max(axis=0) / self.reach(b)[0]).max())
        whole_bits = -shift_filling(ratio, 0)
        shift = fullest if isinstance(a, float) else min(fullest, max(b.shift, a.shift + whole_bits))
        bits = min(max(whole_bits + shift_within(allowance), 1), WORD_BITS - 1)
        operands = self.at(a, shift - whole_bits), self.at(b, shift), self.writer.constant(bits)
        return self.operand(self.writer.apply("divide", *operands), bits - whole_bits)
