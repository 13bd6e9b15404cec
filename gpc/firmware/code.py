"""The code that a model becomes, and what is known of its error."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.floats import FloatFormat, float_format
from gpc.codegen.ir import Floats
from gpc.codegen.passes.expansion import expand_operators
from gpc.codegen.routines.running import run
from gpc.codegen.routines.steps import Routine
from gpc.firmware.domain import Domain, Points
from gpc.firmware.options import FIXED, Options
from gpc.model import Model
from gpc.runtime import interpreter

if TYPE_CHECKING:
    from gpc.runtime.proof import Proof


_MOST_LISTED = 3
_SUSPECTS, _CLOSER_LOOK = 64, 4  # points; and sampled points for each further one


class Deviation(NamedTuple):
    """The worst difference between code and its formula. Under a relative loss it is a fraction."""

    worst: float
    at: Floats
    points: int
    is_every_value: bool
    absolute: float

    @classmethod
    def between(cls, values: Floats, expected: Floats, points: Points, is_relative: bool) -> Deviation:
        gaps, errors = _errors(values, expected, False), _errors(values, expected, is_relative)
        worst = errors.argmax()
        return cls(
            float(errors[worst]), points.rows[worst], len(errors), points.is_every_value, float(gaps.max())
        )


def _errors(values: Floats, expected: Floats, is_relative: bool) -> Floats:
    """Where the formula itself is not finite, nothing is asked of the code."""
    with np.errstate(all="ignore"):
        gaps = np.where(
            np.isfinite(expected), np.where(np.isnan(values), np.inf, np.abs(values - expected)), 0
        )
        return np.where(gaps > 0, gaps / np.abs(expected), 0) if is_relative else gaps


@dataclass(frozen=True)
class Code:
    """Without a routine it is the formula itself, with libm. Only that can do without a domain."""

    model: Model
    options: Options
    domain: Domain | None
    proof: Proof | None = None
    routine: Routine | None = None
    output_shift: int = 0
    deviation: Deviation | None = None

    @property
    def form(self) -> FloatFormat | None:
        return None if self.options.dtype == FIXED else float_format(self.options.dtype)

    @property
    def worst_deviation(self) -> float:
        assert self.deviation
        return self.deviation.worst

    @property
    def method(self) -> str:
        """In a few words."""
        callees = list(self.routine.callees()) if self.routine else []
        notes = [
            callee.note.rpartition(", as ")[2].rstrip(".") if callee.name == "curve" else callee.name
            for callee in callees
        ]
        if len(notes) > _MOST_LISTED:
            notes = [f"{len(notes)} approximations"]
        return f"{self.options.dtype}, {'; '.join(notes) or ('the formula' if self.routine else 'the formula with libm')}"

    @property
    def checksum(self) -> int:
        return zlib.crc32(repr((self.routine, self.output_shift, self.options.dtype)).encode())

    @property
    def was_delivered(self) -> bool:
        """By a search, which recorded its errors among the model's scores."""
        scores = self.model.scores
        return (
            scores.get("code_checksum") == self.checksum
            and {"delivered_loss", "delivered_max_error"} <= scores.keys()
        )

    def passed(self, rows: Floats) -> NDArray[Any]:
        """The rows as the C function takes them."""
        if self.form is None and self.domain:
            return self.domain.passed(rows).astype(np.int32)
        with np.errstate(over="ignore"):
            return rows.astype(self.options.dtype)

    def returned(self, passed: NDArray[Any]) -> NDArray[Any]:
        """What the C function returns, to the bit unless it calls libm."""
        if self.routine:
            return run(self.routine, list(passed.T), len(passed))
        assert self.form
        return np.asarray(interpreter.evaluate(expand_operators(self.model.program), passed, self.form)[0])

    def real(self, returned: NDArray[Any]) -> NDArray[Any]:
        return returned if self.form else np.ldexp(returned.astype(float), -self.output_shift)

    def predict(self, rows: Floats) -> NDArray[Any]:
        """No integer stands for NaN, so in fixed point a row that holds one gives one."""
        if self.form:
            return self.returned(self.passed(rows))
        assert self.domain
        is_missing = np.isnan(rows[:, self.domain.used]).any(axis=1)
        return np.where(
            is_missing, np.nan, self.real(self.returned(self.passed(np.nan_to_num(rows.astype(float)))))
        )

    def measured(self, points: Points, expected: Floats) -> Code:
        """A sample is followed by a closer look at where it did worst."""
        assert self.domain
        values, is_relative = self.predict(points.rows), self.options.loss == "relative"
        if not (points.is_every_value and self.form is None):
            worst = np.argpartition(-_errors(values, expected, is_relative), _SUSPECTS)[:_SUSPECTS]
            near = self.domain.around(points.rows[worst], len(values) // _CLOSER_LOOK)
            points, values = (
                points._replace(rows=np.vstack([points.rows, near])),
                np.append(values, self.predict(near)),
            )
            expected = np.append(expected, interpreter.evaluate(self.model.program, near)[0])
        return replace(self, deviation=Deviation.between(values, expected, points, is_relative))
