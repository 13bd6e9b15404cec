"""Curves in floats. Whatever their argument, they stay within their tables."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial, chebyshev

from gpc.codegen.approximation.pieces import Pieces, monomials
from gpc.codegen.approximation.rational import rationals
from gpc.codegen.ir import Floats
from gpc.codegen.routines.arithmetic import Operand, Value
from gpc.codegen.routines.curves import Approximator, Candidate, Curve, described
from gpc.codegen.routines.floating import UNKNOWN, Floating
from gpc.codegen.routines.running import run
from gpc.codegen.routines.steps import Column, OutOfReach
from gpc.codegen.routines.writer import Writer

_GRID_BITS = 22  # so that a float32 holds each point
_NODES, _PROBES = 192, 4096
_MOST_CONSTANTS = 13


class FloatApproximator(Approximator):
    gap, coefficient_bytes = 0, 4

    def __init__(self, curve: Curve, arithmetic: Floating, x: Value) -> None:
        super().__init__(curve, arithmetic, x)
        self.form, (self.low, self.high) = arithmetic.form, arithmetic.span(x)
        self.grain = math.ldexp(1, math.frexp(arithmetic.magnitude(x))[1] - _GRID_BITS)
        self.origin = math.ceil(self.low / self.grain)
        self.last = math.floor(self.high / self.grain) - self.origin
        if self.last < _NODES:
            raise OutOfReach(f"the argument of {curve.label} barely varies")
        self.probes = np.append(self._nodes(_PROBES), curve.landmarks.clip(self.low, self.high)).astype(
            self.form.dtype
        )
        self.expected = curve.function(self.probes.astype(float))

    def real(self, numbers: Floats) -> Floats:
        return (numbers + self.origin) * self.grain

    def _nodes(self, count: int) -> Floats:
        return np.clip(
            self.low + (chebyshev.chebpts2(count) + 1) / 2 * (self.high - self.low), self.low, self.high
        )

    def _polynomial(self, series: Floats) -> Iterator[Candidate]:
        polynomial = Chebyshev(series, self.real(np.array([0.0, self.last])))
        return self._quotients(polynomial, polynomial**0, f"a polynomial of degree {len(series) - 1}")

    def _rational(self) -> Iterator[Candidate]:
        nodes = self._nodes(_NODES)
        if not np.isfinite(values := self.curve.function(nodes)).all():
            return
        for numerator, denominator, error in rationals(nodes, values, _MOST_CONSTANTS):
            if error <= self.curve.allowance:
                degrees = f"{numerator.degree()} and {denominator.degree()}"
                yield from self._quotients(
                    numerator, denominator, f"a quotient of polynomials of degrees {degrees}"
                )

    def _quotients(self, numerator: Chebyshev, denominator: Chebyshev, method: str) -> Iterator[Candidate]:
        """In the argument itself, and in case that rounds too much, in one that is centred and scaled."""
        middle, scale = (
            float(self.form.dtype.type(each))
            for each in ((self.low + self.high) / 2, 2 / (self.high - self.low))
        )
        for centre, factor in ((0.0, 1.0), (middle, 1.0), (middle, scale)):
            above, below = (each(Polynomial([centre, 1 / factor])).coef for each in (numerator, denominator))
            with suppress(OutOfReach):
                callee, x = self._callee(())
                variable = callee.apply("mul", (callee.apply("sub", (x, centre), 0.0), factor), 0.0)
                parts = [callee.horner(variable, (each / below[-1]).tolist(), 0.0) for each in (above, below)]
                yield self._finished(callee, callee.apply("div", parts, 0.0), method)

    def _unequal(self, pieces: Pieces, series: Floats) -> Iterator[Candidate]:
        degree = series.shape[1] - 1
        powers = (
            series @ monomials(degree, 0) / (pieces.widths * self.grain)[:, None] ** np.arange(degree + 1)
        )
        columns = [self._column(f"c{power}", cells) for power, cells in enumerate(powers.T)]
        callee, x = self._callee([self._column("start", self.real(pieces.firsts.astype(float))), *columns])
        row = callee.writer.search("bisect", x.step)
        start, *cells = (Value(callee.writer.cell(row, column.name)) for column in callee.writer.table)
        yield self._finished(
            callee, callee.horner(callee.apply("sub", (x, start), 0.0), cells, 0.0), described(series)
        )

    def _table(self, pieces: Pieces, bits: int, values: Floats) -> Iterator[Candidate]:
        callee, x = self._callee([self._column("value", values)])
        apply, writer = callee.apply, callee.writer
        place = apply(
            "mul", (apply("sub", (x, self.origin * self.grain), 0.0), 1 / (self.grain * (1 << bits))), 0.0
        )
        assert isinstance(place, Value)
        index = writer.apply("truncate", callee.result(callee.clamp(place, 0.0, len(values) - 1.5), 0.0).step)
        row = writer.row(index)
        here, there = (Value(writer.cell(row, "value", ahead)) for ahead in (0, 1))
        share = apply("sub", (place, Value(writer.apply("as_float", index))), 0.0)
        value = callee.horner(share, [here, apply("sub", (there, here), 0.0)], 0.0)
        yield self._finished(callee, value, f"a table of {len(values):,} entries")

    def _column(self, name: str, cells: Floats) -> Column:
        rounded = cells.astype(self.form.dtype).tolist()
        if not all(map(self.form.holds, rounded)):
            raise OutOfReach(f"a coefficient is outside the range of {self.form.name}")
        return Column(name, self.form.dtype, tuple(rounded))

    def _callee(self, table: Sequence[Column]) -> tuple[Floating, Value]:
        writer = Writer(self.form, table)
        return Floating(writer), Value(writer.input(0, UNKNOWN))

    def _finished(self, callee: Floating, value: Operand, method: str) -> Candidate:
        return Candidate(self._routine(callee.writer, callee.result(value, 0.0), method))

    def _is_close(self, candidate: Candidate) -> bool:
        return self._are_within(run(candidate.routine, [self.probes], len(self.probes)), self.expected)

    def _call(self, candidate: Candidate) -> Operand:
        return self.caller.operand(self.caller.writer.call(candidate.routine, [self.x.step], UNKNOWN))
