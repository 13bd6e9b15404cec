"""Whether a back end gives the interpreter's results, as closely as the formula allows.

Elementary functions differ by a few ULP between back ends, and a formula can magnify that without limit.
So each row gets its own tolerance, by carrying the possible error through the program.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpc.codegen.floats import FloatFormat
from gpc.codegen.ir import Flags, Programs, instructions
from gpc.codegen.operators import BY_OPCODE, Operator
from gpc.runtime import interpreter

Values = NDArray[Any]

_ELEMENTARY_ULPS = 8  # four for each of the two back ends
_ROUNDING_ULPS = 2
_MARGIN = 2
_NUDGES = (-1.0, -0.37, 0.61, 1.0)  # unevenly spaced, so that a periodic function cannot hide between them
_ILL_CONDITIONED = 1e-3  # past this relative error in any value, a row says nothing about the back ends


@dataclass(frozen=True)
class Agreement:
    bitwise: bool  # whether the formula is all arithmetic, so that no difference is allowed
    rows_compared: int
    rows_ill_conditioned: int
    rows_differing: dict[str, int]  # for each back end

    @property
    def holds(self) -> bool:
        return not any(self.rows_differing.values())


def compare(program: Programs, rows: Values, form: FloatFormat, results: dict[str, Values]) -> Agreement:
    """`results` holds each back end's values on the rows."""
    bitwise = all(BY_OPCODE[op].exact for op in program.code["op"].tolist() if op in BY_OPCODE)
    with np.errstate(all="ignore"):
        expected, tolerance, ill = _expectation(program, rows, form)
        differing = {
            backend: int(np.count_nonzero(~(_matches(values, expected, tolerance) | ill)))
            for backend, values in results.items()
        }
    return Agreement(bitwise, int(np.count_nonzero(~ill)), int(np.count_nonzero(ill)), differing)


def _matches(values: Values, expected: Values, tolerance: Values) -> Flags:
    same_sign = (np.signbit(values) == np.signbit(expected)) | np.isnan(expected)
    return np.asarray((_distance(values, expected) <= tolerance) & (same_sign | (tolerance > 0)))


def _expectation(program: Programs, rows: Values, form: FloatFormat) -> tuple[Values, Values, Flags]:
    """The interpreter's result, its tolerance, and the rows that are too ill-conditioned to compare."""
    count = len(program.code)
    every_value = program._replace(outputs=np.arange(count), output_starts=np.array([0, count]))
    values = interpreter.evaluate(every_value, rows, form)
    errors = np.zeros_like(values)
    for at, instruction in enumerate(instructions(program)):
        if operands := list(instruction.operands):
            errors[at] = _error(BY_OPCODE[instruction.op], values[operands], errors[operands], values[at])
    ill = np.isinf(errors) | (errors > _ILL_CONDITIONED * np.abs(values) + np.finfo(form.dtype).tiny)
    output = program.outputs[0]
    return values[output], _MARGIN * errors[output], np.asarray(ill.any(axis=0))


def _error(operator: Operator, operands: Values, operand_errors: Values, value: Values) -> Values:
    inherited = np.zeros_like(value)
    for at, error in enumerate(operand_errors):
        nudged = ([*operands[:at], operands[at] + nudge * error, *operands[at + 1 :]] for nudge in _NUDGES)
        spread = np.max([_distance(operator.reference(*each), value) for each in nudged], axis=0)
        inherited += np.where(error > 0, spread, 0)
    ulps = _ROUNDING_ULPS * operand_errors.any(axis=0) if operator.exact else _ELEMENTARY_ULPS
    return np.asarray(inherited + ulps * np.nan_to_num(np.spacing(np.abs(value))))


def _distance(a: Values, b: Values) -> Values:
    """Zero between two NaNs or equal infinities, and infinite between either and anything else."""
    same = (a == b) | (np.isnan(a) & np.isnan(b))
    return np.where(same, 0, np.nan_to_num(np.abs(a - b), nan=np.inf, posinf=np.inf))
