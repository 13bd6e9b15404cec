"""Float arithmetic that needs no library."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpc.codegen.floats import FloatFormat
from gpc.codegen.operators import BY_NAME, Operator
from gpc.codegen.routines.arithmetic import Arithmetic, Operand, Value
from gpc.codegen.routines.primitives import PRIMITIVES
from gpc.codegen.routines.steps import OutOfReach
from gpc.codegen.routines.tracing import Number, Trace
from gpc.codegen.routines.writer import Writer

UNKNOWN = np.array([np.nan]), np.array([np.nan])  # as bounds

_LOOSEST = 0.01  # relative error
_PROBES = 65


class Floating(Arithmetic):
    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        assert writer.form
        self.form: FloatFormat = writer.form

    def has(self, name: str) -> bool:
        return True

    def _apply(self, name: str, operands: Sequence[Operand], allowance: float) -> Operand:
        steps, operator = [self._step(x) for x in operands], BY_NAME[name]
        if name in PRIMITIVES and name != "less":
            return self.operand(self.writer.apply(name, *steps))
        if operator.exact:
            return self.operand(_traced(operator, Trace(self.writer, self.form, 0.0), steps))
        return self.operand(self._elementary(operator, operands, allowance))

    def clamp(self, x: Value, low: float, high: float) -> Operand:
        raised = self.writer.apply("max", x.step, self._step(low))
        return self.operand(self.writer.apply("min", raised, self._step(high)))

    def result(self, x: Operand, allowance: float) -> Value:
        return Value(self._step(x))

    def _step(self, x: Operand) -> int:
        if isinstance(x, Value):
            return x.step
        if not self.form.holds(x):
            raise OutOfReach(f"the constant {x!r} is outside the range of {self.form.name}")
        return self.writer.constant(x)

    def _elementary(self, operator: Operator, operands: Sequence[Operand], allowance: float) -> int:
        """As a function of its own, cut down to what these operands need. The caller gives its bounds."""
        callee, spans = Writer(self.form), [self.span(x) for x in operands]
        operands = [low if low == high else x for x, (low, high) in zip(operands, spans, strict=True)]
        variables = [x.step for x in operands if isinstance(x, Value)]
        arguments = [
            callee.input(variables.index(x.step), (np.array([low]), np.array([high])))
            if isinstance(x, Value)
            else callee.constant(x)
            for x, (low, high) in zip(operands, spans, strict=True)
        ]
        with np.errstate(all="ignore"):
            sizes = np.abs(operator.reference(*np.meshgrid(*(np.linspace(*span, _PROBES) for span in spans))))
            tolerance = np.clip(np.nan_to_num(allowance / sizes.max()), self.form.epsilon / 2, _LOOSEST)
        result = _traced(operator, Trace(callee, self.form, float(tolerance)), arguments)
        ranges = " and ".join(
            f"{low:.6g}" if low == high else f"{low:.6g} to {high:.6g}" for low, high in spans
        )
        routine = callee.finish(result, name=operator.name, label=f"{operator.name} of {ranges}")
        return self.writer.call(routine, list(dict.fromkeys(variables)), UNKNOWN)


def _traced(operator: Operator, trace: Trace, steps: Sequence[int]) -> int:
    result: Any = operator.lanes(*(Number(trace, step) for step in steps))
    return int(result.step)
