"""Giving each constant the fewest digits that the data can tell from the fitted value."""

import math

import numpy as np

from gpc.codegen.ir import Floats, Programs, constant_positions, with_own_code
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset

_ALL_DIGITS = 17
_ROUNDING_EPSILONS = 8


def shorten_constants(program: Programs, data: Dataset, backend: Backend, slack: float) -> Programs:
    """All changes together move the predictions by at most `slack` times the size of the residuals."""
    program = with_own_code(program)
    target, root = data.extra("target"), data.extra("root")

    def weighted(programs: Programs) -> Floats:
        lines: Floats = backend.values(programs, data)[:, : data.row_count] * root
        return lines

    with np.errstate(all="ignore"):
        fitted, positions = weighted(program), constant_positions(program)
        rounding = _ROUNDING_EPSILONS * data.form.epsilon * _lengths(fitted)[0]
        allowed = slack * _lengths(fitted - target * root)[0] + rounding
        for done, position in enumerate(positions.tolist(), 1):
            choices = _shorter_forms(program.code["constant"][position])
            changes = _lengths(weighted(_with_each(program, position, choices)) - fitted)
            if (is_close := changes <= allowed * math.sqrt(done / len(positions))).any():
                program.code["constant"][position] = choices[np.argmax(is_close)]
    return program


def _shorter_forms(constant: float) -> list[float]:
    rounded = (float(f"{constant:.{decimals}e}") for decimals in range(_ALL_DIGITS))
    return list(dict.fromkeys([0.0, math.copysign(1.0, constant), *rounded]))


def _with_each(program: Programs, position: int, constants: list[float]) -> Programs:
    count, length = len(constants), len(program.code)
    code = np.tile(program.code, count)
    code["constant"][position::length] = constants
    return Programs(
        code, np.arange(count + 1) * length, np.tile(program.outputs, count), np.arange(count + 1)
    )


def _lengths(lines: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", lines, lines))
    return lengths
