"""Giving each constant the fewest digits that the data can tell from the fitted value."""

import math
from collections.abc import Sequence
from itertools import batched

import numpy as np

from gpc.codegen.ir import Flags, Floats, Programs, constant_positions, with_own_code
from gpc.runtime.backend import Backend
from gpc.runtime.dataset import Dataset

_ALL_DIGITS = 17
_AT_ONCE = 5
_ROUNDING_EPSILONS = 8


def shorten_constants(
    program: Programs, data: Dataset, backend: Backend, slack: float, free: Flags | None = None
) -> Programs:
    """All changes together raise the loss by at most the fraction `slack`."""
    program, positions = (
        with_own_code(program),
        constant_positions(program) if free is None else np.flatnonzero(free),
    )

    def losses(programs: Programs) -> Floats:
        return data.in_target_units(backend.losses(programs, data))

    fitted, rounding = losses(program)[0], _ROUNDING_EPSILONS * data.form.epsilon * data.unit
    for done, position in enumerate(positions.tolist(), 1):
        allowed = fitted * (1 + slack * done / len(positions)) + rounding
        for choices in batched(_shorter_forms(program.code["constant"][position]), _AT_ONCE, strict=False):
            if (is_close := losses(_with_each(program, position, choices)) < allowed).any():
                program.code["constant"][position] = choices[np.argmax(is_close)]
                break
    return program


def _shorter_forms(constant: float) -> list[float]:
    rounded = (float(f"{constant:.{decimals}e}") for decimals in range(_ALL_DIGITS))
    return list(dict.fromkeys([0.0, math.copysign(1.0, constant), *rounded]))


def _with_each(program: Programs, position: int, constants: Sequence[float]) -> Programs:
    count, length = len(constants), len(program.code)
    code = np.tile(program.code, count)
    code["constant"][position::length] = constants
    return Programs(
        code, np.arange(count + 1) * length, np.tile(program.outputs, count), np.arange(count + 1)
    )
