"""Lowering one model again and again, until its code just fills the room that it is given."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpc.codegen.floats import FLOAT64, float_format
from gpc.codegen.ir import Floats, with_every_value
from gpc.codegen.operators import BY_NAME
from gpc.codegen.passes.expansion import expand_operators
from gpc.codegen.routines.curves import Shape
from gpc.codegen.routines.lowering import Job, lower
from gpc.codegen.routines.prices import prices_for
from gpc.codegen.routines.regions import Regions
from gpc.codegen.routines.steps import OutOfReach
from gpc.firmware.code import Code
from gpc.firmware.deviation import Deviation, differences
from gpc.firmware.domain import Domain
from gpc.firmware.evidence import finiteness
from gpc.firmware.options import Options
from gpc.runtime.interpreter import evaluate
from gpc.runtime.proof import prove
from gpc.runtime.ranges import value_ranges
from gpc.runtime.sensitivity import sensitivities

_SAMPLES, _MOST_VALUES, _ROUGH_SAMPLES = 1 << 15, 1 << 20, 2048
_SUSPECTS, _CLOSER_LOOK = 64, 4  # points; and sampled points for each further one
_MOST_TRIES, _PATIENCE, _NEARLY_ALL = 7, 3, 0.75
_LEAST_STEP, _MOST_STEP = 1.12, 8.0  # by which the allowances change between tries
_COARSEST = 1 / 64  # of a value's range


class Attempts:
    def __init__(self, domain: Domain, options: Options) -> None:
        self.model, self.options, self.domain = domain.model, options, domain
        form = FLOAT64 if domain.is_fixed else float_format(options.dtype)
        self.proof = prove(self.model.program, domain.box, form)
        count = domain.value_count or math.inf
        self.points = domain.points(max(_SAMPLES, int(count)) if count <= _MOST_VALUES else _SAMPLES)
        self.expected = evaluate(self.model.program, self.points.rows)[0]
        self._plain = Code(self.model, options, domain, self.proof)

    def with_libm(self) -> Code:
        return self._measured(self._plain)

    def lowered(self, room: float, shape: Shape | None = None) -> Code:
        """With allowances that should add up to about the room."""
        with np.errstate(over="ignore"):
            allowances = np.minimum(room * self._leeways, self._coarsest)
        routine, shift, largest = lower(replace(self._job, only_shape=shape), allowances)
        return self._measured(
            replace(self._plain, routine=routine, output_shift=shift, largest_result=largest)
        )

    def within(self, room: float, shape: Shape | None = None) -> Code:
        """Errors add up less than fully, or more through rounding, so the allowances are scaled by trial."""
        tried, bracket = [self.lowered(room, shape)], _Bracket()
        while len(tried) < _MOST_TRIES and not _is_settled(tried, room):
            if (scale := bracket.next_scale(tried[-1].worst_deviation / room)) is None:
                break
            try:
                tried.append(self.lowered(room * scale, shape))
            except OutOfReach:
                break
        return best_within(tried, room)

    def _measured(self, code: Code) -> Code:
        """A sample is followed by a closer look at where it did worst."""
        points, expected, is_relative = self.points, self.expected, self.options.is_relative
        values = code.predict(points.rows)
        if not (points.is_every_value and self.domain.is_fixed):
            worst = np.argpartition(-differences(values, expected, is_relative), _SUSPECTS)[:_SUSPECTS]
            near = self.domain.around(points.rows[worst], len(values) // _CLOSER_LOOK)
            points = points._replace(rows=np.vstack([points.rows, near]))
            values = np.append(values, code.predict(near))
            expected = np.append(expected, evaluate(self.model.program, near)[0])
        return replace(code, deviation=Deviation.between(values, expected, points, is_relative))

    @cached_property
    def _samples(self) -> Floats:
        return self.domain.points(_ROUGH_SAMPLES).rows

    @cached_property
    def _job(self) -> Job:
        domain = self.domain
        if not self.proof.is_proved:
            sentence = finiteness(self.proof, domain)
            raise OutOfReach(sentence[0].lower() + sentence[1:-1])
        lacking = [name for name, operator in BY_NAME.items() if operator.expansion and domain.is_fixed]
        program = expand_operators(self.model.program, lacking)
        ranges = value_ranges(program, self.proof.boxes, self._samples)
        if not np.isfinite(ranges).all():
            raise OutOfReach("interval analysis finds no bounds for one of its values")
        regions, prices = Regions(program, self.model.inputs, evaluate), prices_for(self.options.priced_chip)
        landmarks = evaluate(with_every_value(program), domain.landmarks)
        floor = (self.options.is_relative and float(np.abs(self.expected).min())) or math.inf
        return Job(program, regions, ranges, landmarks, self._plain.form, domain.shifts, prices, floor)

    @cached_property
    def _leeways(self) -> Floats:
        """By value: its allowance for each unit of room."""
        results = np.abs(evaluate(self.model.program, self._samples)[0])
        with np.errstate(all="ignore"):
            weights = 1 / results if self.options.is_relative else np.ones_like(results)
            slopes = sensitivities(self._job.program, self._samples, np.nan_to_num(weights, posinf=0))
            return np.nan_to_num(1 / slopes / max(self._job.regions.dear_count, 1))

    @cached_property
    def _coarsest(self) -> Floats:
        """Beyond it, slopes no longer tell what an error does. The result may have any."""
        limits: Floats = _COARSEST * np.ptp(
            evaluate(with_every_value(self._job.program), self._samples), axis=1
        )
        limits[self._job.program.outputs[0]] = np.inf
        return limits


def best_within(codes: Iterable[Code], room: float) -> Code:
    """The cheapest that deviates by no more than the room, or failing that the closest."""
    return min(codes, key=lambda code: (max(code.worst_deviation, room), code.cost.total))


def _is_settled(tried: Sequence[Code], room: float) -> bool:
    last, recent = tried[-1], [code.worst_deviation for code in tried[-_PATIENCE:]]
    fills_the_room = _NEARLY_ALL * room <= last.worst_deviation <= room
    needs_no_more = len(tried) > 1 and last.worst_deviation <= room and last.routine == tried[-2].routine
    ignores_its_allowances = len(recent) == _PATIENCE and max(recent) <= _LEAST_STEP * min(recent)
    return fills_the_room or needs_no_more or ignores_its_allowances


class _Bracket:
    """Between the largest scale that kept within the room and the smallest that did not."""

    def __init__(self) -> None:
        self.scale, self.kept, self.broke = 1.0, 0.0, math.inf

    def next_scale(self, share: float) -> float | None:
        """From the share of the room that the last scale used. None once the bracket has closed."""
        self.kept, self.broke = (self.scale, self.broke) if share <= 1 else (self.kept, self.scale)
        if self.broke <= _LEAST_STEP**2 * self.kept:
            return None
        if self.kept and self.broke < math.inf:
            self.scale = math.sqrt(self.kept * self.broke)
        elif share <= 1:
            self.scale *= max(1 / max(share, 1 / _MOST_STEP), _LEAST_STEP)
        else:  # overshoot, so as to close the bracket
            self.scale /= min(max(share * share, _LEAST_STEP), _MOST_STEP)
        return self.scale
