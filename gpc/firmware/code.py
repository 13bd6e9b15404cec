"""The code that a model becomes, and what is known of its error."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.floats import FloatFormat, float_format
from gpc.codegen.ir import Floats
from gpc.codegen.passes.expansion import expand_operators
from gpc.codegen.routines.prices import Cost, prices_for
from gpc.codegen.routines.running import run
from gpc.codegen.routines.steps import Routine
from gpc.firmware.deviation import Deviation
from gpc.firmware.domain import Domain
from gpc.firmware.options import FIXED, Options
from gpc.model import Model
from gpc.runtime import interpreter

if TYPE_CHECKING:
    from gpc.runtime.proof import Proof


_MOST_LISTED = 3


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
    largest_result: int = 0  # in fixed point, a proved bound on its magnitude

    @property
    def form(self) -> FloatFormat | None:
        return None if self.options.dtype == FIXED else float_format(self.options.dtype)

    @property
    def worst_deviation(self) -> float:
        assert self.deviation
        return self.deviation.worst

    @property
    def cost(self) -> Cost:
        assert self.routine
        return prices_for(self.options.priced_chip).cost(self.routine)

    @property
    def method(self) -> str:
        """In a few words."""
        parts = (
            [callee.method or callee.name for callee in self.routine.callees()]
            if self.routine
            else ["the formula with libm"]
        )
        if len(parts) > _MOST_LISTED:
            parts = [f"{len(parts)} approximations"]
        return f"{self.options.dtype}, {'; '.join(parts) or 'the formula'}"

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
