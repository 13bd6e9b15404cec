"""Finding the cheapest code that keeps a model within its tolerance."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.floats import FLOAT64, float_format
from gpc.codegen.ir import Floats, with_every_value
from gpc.codegen.operators import BY_NAME
from gpc.codegen.passes.expansion import expand_operators
from gpc.codegen.routines.curves import Shape
from gpc.codegen.routines.lowering import Job, lower
from gpc.codegen.routines.prices import Cost, prices_for
from gpc.codegen.routines.regions import Regions
from gpc.codegen.routines.steps import OutOfReach
from gpc.firmware.code import Code
from gpc.firmware.domain import Domain
from gpc.firmware.evidence import finiteness
from gpc.firmware.options import FIXED, Options
from gpc.model import Model
from gpc.runtime import interpreter
from gpc.runtime.proof import prove, value_ranges
from gpc.runtime.sensitivity import sensitivities

_SAMPLES, _MOST_VALUES, _ROUGH_SAMPLES = 1 << 15, 1 << 20, 2048
_IF_SAMPLED, _IF_EVERY_VALUE = 0.92, 0.99  # of the room; other inputs may do worse than the sampled ones
_MOST_TRIES, _PATIENCE, _NEARLY_ALL = 7, 3, 0.75
_LEAST_STEP, _MOST_STEP = 1.12, 8.0  # by which the allowances change between tries
_COARSEST = 1 / 64  # of a value's range
# Fixed point without a tolerance, as shares of the result's range: the error aimed at, and those put up with.
_DEFAULT_SHARES = (2.0**-16, 2.0**-13, 2.0**-10, 2.0**-7)
_OF_MODELS_ERROR = 1 / 32


def plan(model: Model, dtype: object = None) -> Code:
    options = Options.of(model.settings, dtype)
    if options.libm and (model.ranges is None or not np.isfinite(model.ranges).all()):
        return Code(model, options, None)
    return Planner(model, options).best()


def models_error(model: Model) -> float:
    """The share of a tolerance that the formula itself takes."""
    return max(model.scores.get("loss", 0.0), model.scores.get("loss_between_rows", 0.0))


def cost_of(code: Code) -> Cost:
    assert code.routine
    return prices_for(code.options.priced_chip).cost(code.routine)


class Planner:
    def __init__(self, model: Model, options: Options) -> None:
        self.model, self.options, self.domain = model, options, Domain(model, options.dtype == FIXED)
        self.proof = prove(
            model.program, self.domain.box, FLOAT64 if self.domain.is_fixed else float_format(options.dtype)
        )
        self.plain = Code(model, options, self.domain, self.proof)
        count = self.domain.value_count or math.inf
        self.points = self.domain.points(max(_SAMPLES, int(count)) if count <= _MOST_VALUES else _SAMPLES)
        self.expected = interpreter.evaluate(model.program, self.points.rows)[0]

    def best(self) -> Code:
        if self.options.libm:
            return self.plain.measured(self.points, self.expected)
        try:
            if not self.proof.is_proved:
                raise InputError(finiteness(self.proof, self.domain))
            return self._in_fixed_point() if self.domain.is_fixed else self._in_floats()
        except (OutOfReach, InputError) as error:
            what = "in fixed point" if self.domain.is_fixed else f"in {self.options.dtype} without libm"
            raise InputError(
                f"cannot compute the model {what}: {str(error)[0].lower()}{str(error)[1:].rstrip('.')}"
            ) from None

    @property
    def room(self) -> float:
        """What the tolerance leaves for the code. The formula may do worse between its rows than on them."""
        tolerance, error = self.options.tolerance or 0.0, models_error(self.model)
        margin = _IF_EVERY_VALUE if self.points.is_every_value else _IF_SAMPLED
        return margin * max(tolerance - 2 * error, (tolerance - error) / 2)

    def within(self, room: float, shape: Shape | None = None) -> Code:
        """The cheapest code that deviates by no more than the room, or failing that the closest."""
        tried, looseness, low, high = list[Code](), 1.0, 0.0, math.inf
        for _ in range(_MOST_TRIES):
            try:
                tried.append(self._lowered(room * looseness, shape))
            except OutOfReach:
                if not tried:
                    raise
                break
            share = tried[-1].worst_deviation / room
            low, high = (looseness, high) if share <= 1 else (low, looseness)
            recent = [code.worst_deviation for code in tried[-_PATIENCE:]]
            is_stuck = (
                len(recent) == _PATIENCE
                and max(recent) <= _LEAST_STEP * min(recent)
                and not 0 < low * high < math.inf
            )
            is_settled = len(tried) > 1 and share <= 1 and tried[-1].routine == tried[-2].routine
            if _NEARLY_ALL <= share <= 1 or is_settled or high <= _LEAST_STEP**2 * low or is_stuck:
                break
            step = float(
                np.clip(max(share, 1 / (share or 1e-9)) ** (1 + (share > 1)), _LEAST_STEP, _MOST_STEP)
            )
            looseness = (
                math.sqrt(low * high)
                if 0 < low * high < math.inf
                else looseness * step ** (1 if share <= 1 else -1)
            )
        return min(tried, key=lambda code: (max(code.worst_deviation, room), cost_of(code).total))

    def _in_floats(self) -> Code:
        """Where no approximation will do, it is as close as the format allows."""
        closest = self._lowered(0.0, None)
        if self.room > 0:
            with suppress(OutOfReach):
                cheapest = self.within(self.room)
                return min(
                    closest,
                    cheapest,
                    key=lambda code: (max(code.worst_deviation, self.room), cost_of(code).total),
                )
        return closest

    def _in_fixed_point(self) -> Code:
        tolerance, error = self.options.tolerance, models_error(self.model)
        if tolerance is None:
            return self._as_close_as_is_sensible()
        if error >= tolerance:
            raise OutOfReach(
                f"the formula's own error, {error:.4g}, is beyond the tolerance of {tolerance:g}; "
                "search for longer, or give a larger --tolerance"
            )
        return self._checked(
            self.within(self.room), tolerance - error, f"the tolerance of {tolerance:g} leaves"
        )

    def _as_close_as_is_sensible(self) -> Code:
        span = (
            1.0
            if self.options.loss == "relative"
            else float(np.ptp(self.expected) or np.abs(self.expected).max() or 1)
        )
        rooms = [max(share * span, _OF_MODELS_ERROR * models_error(self.model)) for share in _DEFAULT_SHARES]
        for room in rooms[:-1]:
            with suppress(OutOfReach):
                if (code := self.within(room)).worst_deviation <= rooms[-1]:
                    return code
        return self._checked(self.within(rooms[-1]), rooms[-1], "without a --tolerance the limit is")

    def _checked(self, code: Code, limit: float, reason: str) -> Code:
        assert code.deviation
        if code.deviation.worst > limit:
            where = self.domain.spelled(code.deviation.at)
            raise OutOfReach(
                f"in 32 bits it is off by {code.deviation.worst:.3g} at {where}, and {reason} {limit:.3g}"
            )
        return code

    def _lowered(self, room: float, shape: Shape | None) -> Code:
        job = replace(self._job, only_shape=shape)
        routine, shift = lower(job, np.minimum(room * self._leeways, self._coarsest))
        return replace(self.plain, routine=routine, output_shift=shift).measured(self.points, self.expected)

    @cached_property
    def _samples(self) -> Floats:
        return self.domain.points(_ROUGH_SAMPLES).rows

    @cached_property
    def _job(self) -> Job:
        lacking = [name for name, operator in BY_NAME.items() if operator.expansion and self.domain.is_fixed]
        program = expand_operators(self.model.program, lacking)
        ranges = value_ranges(program, self.proof.boxes, self._samples)
        if not np.isfinite(ranges).all():
            raise OutOfReach("interval analysis finds no bounds for one of its values")
        regions = Regions(program, self.model.inputs, interpreter.evaluate)
        return Job(
            program,
            regions,
            ranges,
            self.plain.form,
            self.domain.shifts,
            prices_for(self.options.priced_chip),
        )

    @cached_property
    def _leeways(self) -> Floats:
        """By value: its allowance for each unit of room."""
        results = np.abs(interpreter.evaluate(self.model.program, self._samples)[0])
        with np.errstate(all="ignore"):
            weights = 1 / results if self.options.loss == "relative" else np.ones_like(results)
            slopes = sensitivities(self._job.program, self._samples, np.nan_to_num(weights, posinf=0))
            return np.nan_to_num(1 / slopes / max(self._job.regions.dear_count, 1), posinf=1e150)

    @cached_property
    def _coarsest(self) -> Floats:
        """Beyond it, slopes no longer tell what an error does. The result may have any."""
        values = interpreter.evaluate(with_every_value(self._job.program), self._samples)
        limits = _COARSEST * np.ptp(values, axis=1)
        limits[self._job.program.outputs[0]] = np.inf
        return np.asarray(limits)
