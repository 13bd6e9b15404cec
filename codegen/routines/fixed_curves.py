"""Curves in fixed point. Each is a routine of its own, whose boxes are small cells of its argument."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gpc.codegen.approximation.pieces import Pieces, monomials
from gpc.codegen.ir import Floats, Indexes
from gpc.codegen.routines.arithmetic import Arithmetic, Operand, Value
from gpc.codegen.routines.curves import Approximator, Candidate, Curve, described, search_method
from gpc.codegen.routines.fixed import WORD_BITS, FixedPoint, shift_filling, shift_within
from gpc.codegen.routines.running import run
from gpc.codegen.routines.steps import Column, OutOfReach
from gpc.codegen.routines.writer import Writer

_FOR_ROUNDING = 1 / 8  # of the allowance, for the last place of the argument and that of the coefficients
_FINER_TRIES = 3
_MOST_ARGUMENT_BITS = 30
_CELLS, _LEAST_CELLS_PER_PIECE, _PROBES = 512, 8, 4096
_SHORT = np.iinfo(np.uint16).max
_ROWS_THAT_REPAY_AN_OFFSET = 4


class _Callee(NamedTuple):
    arithmetic: FixedPoint
    number: int  # the step that holds the argument on the grid of the pieces
    firsts: Indexes  # the first argument of each cell


class FixedApproximator(Approximator):
    gap, coefficient_bytes = 1, 2

    def __init__(self, curve: Curve, arithmetic: Arithmetic, x: Value) -> None:
        super().__init__(curve, arithmetic, x)
        self.low, self.high = arithmetic.writer.hull(x.step)
        marks = np.append(np.ldexp(curve.landmarks, x.shift), [self.low + 1, self.high - 1]).clip(
            self.low, self.high
        )
        self.probes = np.union1d(np.linspace(self.low, self.high, _PROBES).round(), marks.round()).astype(
            np.int64
        )
        self.expected = curve.function(np.ldexp(self.probes, -x.shift))
        self.dropped = self._needless_bits()
        self.origin = self.low >> self.dropped
        self.last = (self.high >> self.dropped) - self.origin

    def real(self, numbers: Floats) -> Floats:
        middles = np.ldexp(numbers + self.origin, self.dropped) + ((1 << self.dropped) - 1) / 2
        return np.asarray(np.ldexp(middles, -self.x.shift))

    def _needless_bits(self) -> int:
        """Those that barely move the result, as long as dropping them stays within the function's domain."""
        bits = (self.high - self.low).bit_length()
        steepest = float(np.abs(np.diff(self.expected) / np.diff(self.probes)).max())
        if not math.isfinite(steepest):
            raise OutOfReach(f"{self.curve.label} is not finite over its range")
        idle = -shift_within(_FOR_ROUNDING * self.curve.allowance / steepest) if steepest else bits
        for dropped in range(min(idle, bits - 2), max(bits - _MOST_ARGUMENT_BITS, 0), -1):
            ends = np.array([self.low - (1 << dropped), self.high + (1 << dropped)])
            if np.isfinite(self.curve.function(np.ldexp(ends, -self.x.shift))).all():
                return dropped
        return max(bits - _MOST_ARGUMENT_BITS, 0)

    def _shifts(self) -> range:
        """For coefficients, coarsest first."""
        first = shift_within(_FOR_ROUNDING * self.curve.allowance)
        fullest = shift_filling(float(np.abs(self.expected).max()) or self.curve.allowance, WORD_BITS)
        return range(min(first, fullest), min(first + _FINER_TRIES, fullest + 1))

    def _polynomial(self, series: Floats) -> Iterator[Candidate]:
        """In a variable that is centred, which keeps the coefficients small."""
        degree, middle = len(series) - 1, self.last // 2
        bits = max(self.last - middle, 1).bit_length()
        stretch = np.polynomial.Polynomial([2 * middle - self.last, 2 << bits]) / max(self.last, 1)
        coefficients = np.polynomial.Polynomial(series @ monomials(degree, -1))(stretch).coef.tolist()
        for shift in self._shifts():
            callee = self._callee(Pieces(np.array([0]), np.array([self.last])), (), middle)
            value = callee.arithmetic.horner(Value(callee.number, bits), coefficients, math.ldexp(1, -shift))
            yield self._finished(callee, value, f"a polynomial of degree {degree}")

    def _unequal(self, pieces: Pieces, series: Floats) -> Iterator[Candidate]:
        """Each piece has a shift that stretches it to the same number of bits."""
        bits = np.frexp(np.maximum(pieces.widths, 1))[1]
        origin = -self.origin if 0 <= self.origin <= _SHORT - self.last else 0  # saves a subtraction
        layout = (
            Column.of_wholes("start", pieces.firsts - origin),
            Column.of_wholes("stretch", bits.max() - bits),
        )
        for shift in self._shifts():
            coefficients = _Coefficients.of(series, pieces.widths / 2.0**bits, shift)
            callee = self._callee(pieces, (*layout, *coefficients.columns), origin)
            writer = callee.arithmetic.writer
            row = writer.search(search_method(pieces), callee.number)
            within = writer.apply("sub", callee.number, writer.cell(row, "start"))
            share = Value(writer.apply("shl", within, writer.cell(row, "stretch")), int(bits.max()))
            yield self._finished(callee, coefficients.at(share, row, callee.arithmetic), described(series))

    def _equal(self, pieces: Pieces, bits: int, series: Floats) -> Iterator[Candidate]:
        for shift in self._shifts():
            coefficients = _Coefficients.of(series, pieces.widths / 2.0**bits, shift)
            callee = self._callee(pieces, coefficients.columns, 0)
            index, share = _split(callee, bits)
            value = coefficients.at(share, callee.arithmetic.writer.row(index), callee.arithmetic)
            yield self._finished(callee, value, described(series))

    def _table(self, pieces: Pieces, bits: int, values: Floats) -> Iterator[Candidate]:
        apart = Pieces(pieces.firsts, np.append(pieces.firsts[1:] - 1, self.last))
        for shift in range(self._shifts().start - 2, self._shifts().stop):
            column, offset = _with_offset("value", np.ldexp(values, shift).round())
            callee, allowance = self._callee(apart, [column], 0), math.ldexp(1, -shift)
            apply, writer = callee.arithmetic.apply, callee.arithmetic.writer
            index, share = _split(callee, bits)
            here, there = (Value(writer.cell(writer.row(index), "value", ahead), shift) for ahead in (0, 1))
            value = callee.arithmetic.horner(share, [here, apply("sub", (there, here), 0.0)], allowance)
            value = apply("add", (value, math.ldexp(offset, -shift)), 0.0)
            yield self._finished(callee, value, f"a table of {len(values):,} entries")

    def _callee(self, pieces: Pieces, table: Sequence[Column], zero: int) -> _Callee:
        """Its argument is counted from `zero` on the grid."""
        count = max(_CELLS // len(pieces.firsts), _LEAST_CELLS_PER_PIECE)
        numbers = np.unique(pieces.firsts[:, None] + pieces.widths[:, None] * np.arange(count) // count)
        firsts = np.maximum(numbers + self.origin << self.dropped, self.low)
        writer = Writer(None, table)
        argument = writer.input(0, (firsts, np.append(firsts[1:] - 1, self.high)))
        kept = writer.apply("shr", argument, writer.constant(self.dropped))
        return _Callee(
            FixedPoint(writer), writer.apply("sub", kept, writer.constant(self.origin + zero)), firsts
        )

    def _finished(self, callee: _Callee, value: Operand, method: str) -> Candidate:
        result, writer = callee.arithmetic.result(value, 0.0), callee.arithmetic.writer
        lows, highs, _ = np.broadcast_arrays(*writer.bounds[result.step], callee.firsts)
        routine = self._routine(writer, result, method)
        return Candidate(routine, result.shift, (callee.firsts, lows, highs))

    def _is_close(self, candidate: Candidate) -> bool:
        values = np.ldexp(run(candidate.routine, [self.probes], len(self.probes)), -candidate.shift)
        return self._are_within(values, self.expected)

    def _call(self, candidate: Candidate) -> Operand:
        assert candidate.cells
        firsts, lows, highs = candidate.cells
        first, stop = (
            np.searchsorted(firsts, end, side="right") for end in self.caller.writer.bounds[self.x.step]
        )
        spans = np.stack([first - 1, stop], axis=1).ravel()
        low, high = (
            pick.reduceat(np.append(ends, 0), spans)[::2]
            for pick, ends in ((np.minimum, lows), (np.maximum, highs))
        )
        step = self.caller.writer.call(candidate.routine, [self.x.step], (low, high))
        return self.caller.operand(step, candidate.shift)


class _Coefficients(NamedTuple):
    columns: list[Column]  # the lowest power first
    shifts: list[int]
    offset: int  # of the first column

    @classmethod
    def of(cls, series: Floats, shares: Floats, shift: int) -> _Coefficients:
        """`shares` says how far each piece reaches, where the variable runs from 0 to 1.

        The lower powers make up for the rounding of the higher, so the highest needs few bits.
        """
        degree = series.shape[1] - 1
        chebyshev, reach = monomials(degree, 0), np.where(shares > 0, shares, 1.0)
        shifts = [shift] * degree + [shift - max(2 * degree - 3, 0)]
        powers, rounded = series @ chebyshev, np.empty_like(series)
        powers[:, 0] += math.ldexp(min(degree, 2) / 2, -shift)  # shifts round down
        for power in reversed(range(degree + 1)):
            rounded[:, power] = np.ldexp(powers[:, power] / reach**power, shifts[power]).round()
            lost = powers[:, power] - np.ldexp(rounded[:, power], -shifts[power]) * reach**power
            powers -= lost[:, None] * chebyshev[power] / chebyshev[power, power]
        first, offset = _with_offset("c0", rounded[:, 0])
        others = [Column.of_wholes(f"c{power}", rounded[:, power]) for power in range(1, degree + 1)]
        return cls([first, *others], shifts, offset)

    def at(self, share: Value, row: int, arithmetic: FixedPoint) -> Operand:
        pairs = zip(self.columns, self.shifts, strict=True)
        cells = [Value(arithmetic.writer.cell(row, column.name), shift) for column, shift in pairs]
        value = arithmetic.horner(share, cells, math.ldexp(1, -self.shifts[0]))
        return arithmetic.apply("add", (value, math.ldexp(self.offset, -self.shifts[0])), 0.0)


def _split(callee: _Callee, bits: int) -> tuple[int, Value]:
    """The number of the piece, and the share of it that lies below the argument."""
    writer = callee.arithmetic.writer
    index = writer.apply("shr", callee.number, writer.constant(bits))
    return index, Value(writer.apply("and", callee.number, writer.constant((1 << bits) - 1)), bits)


def _with_offset(name: str, cells: Floats) -> tuple[Column, int]:
    """Cells that lie close together, but far from zero, fit in 16 bits once the lowest is taken off."""
    plain, offset = Column.of_wholes(name, cells), int(cells.min())
    if plain.dtype.itemsize > 2 and np.ptp(cells) <= _SHORT and len(cells) >= _ROWS_THAT_REPAY_AN_OFFSET:
        return Column.of_wholes(name, cells - offset), offset
    return plain, 0
