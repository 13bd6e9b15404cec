"""The pass from the IR to a routine.

Each stretch of the program that depends on a single value is computed an operator at a time or as one
curve, whichever costs less.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpc.codegen.approximation.pieces import Function
from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import Floats, Programs, instructions
from gpc.codegen.operators import BY_OPCODE, CONSTANT, DIV, INPUT
from gpc.codegen.routines.arithmetic import Arithmetic, Operand, Value
from gpc.codegen.routines.curves import SHAPES, Curve, Shape
from gpc.codegen.routines.fixed import FixedPoint
from gpc.codegen.routines.fixed_curves import FixedApproximator
from gpc.codegen.routines.float_curves import FloatApproximator
from gpc.codegen.routines.floating import Floating
from gpc.codegen.routines.prices import Prices
from gpc.codegen.routines.regions import Regions
from gpc.codegen.routines.steps import LARGEST_WHOLE, OutOfReach, Routine
from gpc.codegen.routines.writer import Writer

_OVERREACH = 0.1  # of a proven range; beyond it an argument is clamped
_FLOAT_DRIFT = 1e-5  # of a magnitude
_LEAST_ALLOWANCE, _LAST_PLACES = 2.0**-25, 2.0**-28  # of a curve's range, and of its magnitude
_FOR_ROUNDING = 1 / 16  # of the allowance of a region, for each of its plain operations
_MOST_TURNS = 2  # of a wave, beyond which whole turns are taken off


class Ranges(NamedTuple):
    """By value and box of inputs, what interval arithmetic has proved."""

    lows: Floats
    highs: Floats


class Lowered(NamedTuple):
    routine: Routine
    output_shift: int
    largest: int  # in fixed point, a proved bound on the magnitude of the result


@dataclass(frozen=True)
class Job:
    """Without a float format it is for fixed point, with each input times 2 to its shift."""

    program: Programs
    regions: Regions
    ranges: Ranges
    landmarks: Floats  # by value: what it is at some inputs where the program changes fast
    form: FloatFormat | None
    input_shifts: Sequence[int]
    prices: Prices
    result_floor: float  # under a relative loss, the least magnitude of the result; otherwise infinite
    only_shape: Shape | None = None  # for a baseline


def lower(job: Job, allowances: Floats) -> Lowered:
    """Computing each value may add its allowance to the errors that it inherits."""
    with np.errstate(all="ignore"):
        return _Lowering(job, allowances).run()


class _Lowering:
    def __init__(self, job: Job, allowances: Floats) -> None:
        self.job, self.allowances, self.code = job, allowances.tolist(), instructions(job.program)
        self.writer = Writer(job.form)
        self.arithmetic: Arithmetic = Floating(self.writer) if job.form else FixedPoint(self.writer)
        self.values: dict[int, Operand] = {}

    def run(self) -> Lowered:
        regions, output = self.job.regions, int(self.job.program.outputs[0])
        for value, step in enumerate(self.code):
            if step.op == INPUT:
                self.values[value] = self._input(value, step.column)
            elif value in regions.tops:
                self.values[value] = self._region(value)
            elif regions.sources[value] in (value, None):
                self.values[value] = self._operation(value, self.allowances[value])
        result = self.arithmetic.result(self.values[output], _FOR_ROUNDING * self.allowances[output])
        largest = 0 if self.job.form else max(map(abs, self.writer.hull(result.step)))
        return Lowered(self.writer.finish(result.step), result.shift, largest)

    def _input(self, value: int, column: int) -> Operand:
        """Fixed point clamps it, which is what makes all later bounds hold for any input."""
        lows, highs, shift = (
            self.job.ranges.lows[value],
            self.job.ranges.highs[value],
            self.job.input_shifts[column],
        )
        if self.job.form:
            return Value(self.writer.input(column, (lows, highs)))
        anything = Value(
            self.writer.input(column, (np.array([-LARGEST_WHOLE - 1]), np.array([LARGEST_WHOLE]))), shift
        )
        x = self.arithmetic.clamp(anything, lows.min(), highs.max())
        if isinstance(x, Value):
            ends = np.floor(np.ldexp(lows, shift)), np.ceil(np.ldexp(highs, shift))
            self.writer.assume(x.step, (*np.clip(ends, *self.writer.hull(x.step)),))
        return x

    def _region(self, top: int) -> Operand:
        """The curve comes first, so that the other way can be given up as soon as it costs more."""
        regions, ceiling, share = self.job.regions, math.inf, self.job.regions.share(top)
        source, members, curve = self.values[regions.source(top)], regions.members(top), None
        if isinstance(source, Value) and (self.job.only_shape or regions.is_dear(top)):
            with suppress(OutOfReach):
                curve = self._curve(
                    regions.function(top), regions.source(top), top, regions.label(top), self.allowances[top]
                )
                ceiling = self._cost(curve, source)
        if self.job.only_shape and curve is None:
            raise OutOfReach("it does not come close enough")
        if curve is not None and (self.job.only_shape or self._needs_curves_anyway(members)):
            return curve
        try:
            for member in members:
                if member not in self.values:
                    self.values[member] = self._operation(member, self.allowances[member] * share)
                if curve is not None and self._cost(self.values[member], source) >= ceiling:
                    return curve
        except OutOfReach:
            if curve is None:
                raise
            return curve
        return self.values[top]

    def _needs_curves_anyway(self, members: Sequence[int]) -> bool:
        """One curve is cheaper than two, unless a wave can shed whole turns."""
        lacking = [
            BY_OPCODE[self.code[at].op]
            for at in members
            if not self.arithmetic.has(BY_OPCODE[self.code[at].op].name)
        ]
        return len(lacking) > 1 and not any(operator.period for operator in lacking)

    def _cost(self, result: Operand, source: Operand) -> float:
        if isinstance(result, float) or isinstance(source, float):
            return 0.0
        return self.job.prices.cost(self.writer.finish(result.step, given=[source.step])).total

    def _operation(self, value: int, allowance: float) -> Operand:
        step = self.code[value]
        if step.op == CONSTANT:
            return step.constant
        operator, operands = BY_OPCODE[step.op], [self.values[at] for at in step.operands]
        if not self.arithmetic.has(operator.name) and isinstance(x := operands[0], Value):
            if operator.period and np.ptp(self.arithmetic.span(x)) > _MOST_TURNS * operator.period:
                return self._wave(value, x, allowance)
            return self._curve(operator.reference, step.left, value, operator.name, allowance)
        if step.op == DIV:
            operands[1] = self._within_domain(np.reciprocal, step.right)
        elif operator.is_partial:
            operands[0] = self._within_domain(
                lambda x: operator.reference(x, *self._samples(step.operands[1:])), step.left
            )
        is_plain = operator.exact and step.op != DIV
        result = self.arithmetic.apply(
            operator.name, operands, allowance * (_FOR_ROUNDING if is_plain else 1)
        )
        return self._with_proven_bounds(result, value, allowance)

    def _samples(self, values: Sequence[int]) -> list[Floats]:
        return [self.job.ranges.lows[value, :1] for value in values]

    def _curve(self, function: Function, argument: int, value: int, label: str, allowance: float) -> Operand:
        x = self._within_domain(function, argument)
        if isinstance(x, float):
            return float(function(np.array([x]))[0])
        if self.job.form and allowance == 0:
            raise OutOfReach("no error is allowed")
        low, high = self._proven(value)
        allowance = max(allowance, _LEAST_ALLOWANCE * (high - low), _LAST_PLACES * max(-low, high))
        floor = self.job.result_floor if value == self.job.program.outputs[0] else math.inf
        curve = Curve(function, allowance, label, self.job.landmarks[argument], floor)
        return self._with_proven_bounds(self._approximated(curve, x), value, allowance)

    def _approximated(self, curve: Curve, x: Value) -> Operand:
        arithmetic, shapes = self.arithmetic, [self.job.only_shape] if self.job.only_shape else SHAPES
        approximator = (
            FloatApproximator(curve, arithmetic, x)
            if isinstance(arithmetic, Floating)
            else FixedApproximator(curve, arithmetic, x)
        )
        result = approximator.cheapest(shapes, self.job.prices)
        if result is None:
            raise OutOfReach(f"no curve follows {curve.label} to within {curve.allowance:.3g}")
        return result

    def _wave(self, value: int, x: Value, allowance: float) -> Operand:
        """In fixed point, the low bits of the number of turns are the phase."""
        operator = BY_OPCODE[self.code[value].op]
        period, writer = float(operator.period or 0), self.writer
        turns = self.arithmetic.apply("mul", (x, 1 / period), _FOR_ROUNDING * allowance / period)
        if not isinstance(turns, Value) or turns.shift <= 1:
            raise OutOfReach(f"the argument of {operator.name} makes too many turns")
        phase = Value(writer.apply("and", turns.step, writer.constant((1 << turns.shift) - 1)), turns.shift)
        label, allowance = f"{operator.name} of a share of a turn", max(allowance, _LEAST_ALLOWANCE)
        return self._approximated(
            Curve(lambda share: operator.reference(share * period), allowance, label, np.empty(0)), phase
        )

    def _proven(self, value: int) -> tuple[float, float]:
        return float(self.job.ranges.lows[value].min()), float(self.job.ranges.highs[value].max())

    def _within_domain(self, function: Function, argument: int) -> Operand:
        """Rounding can carry an argument beyond its proven range. It is clamped if that matters."""
        x, (low, high) = self.values[argument], self._proven(argument)
        if isinstance(x, float):
            return x
        least, most = self.arithmetic.span(x)
        inside, outside = (
            function(np.array([low, high])),
            function(np.array([min(least, low), max(most, high)])),
        )
        is_near = max(low - least, most - high) <= _OVERREACH * (high - low)
        is_tame = (np.abs(outside - inside) <= np.abs(inside).max() / 2).all()
        return x if is_near and is_tame else self.arithmetic.clamp(x, low, high)

    def _with_proven_bounds(self, result: Operand, value: int, allowance: float) -> Operand:
        """No overflow of a float is undefined, so bounds that were lost need only be nearly right."""
        if isinstance(result, Value) and np.isnan(self.arithmetic.span(result)).any():
            margin = allowance + _FLOAT_DRIFT * np.abs(self._proven(value)).max()
            self.writer.assume(
                result.step, (self.job.ranges.lows[value] - margin, self.job.ranges.highs[value] + margin)
            )
        return result
