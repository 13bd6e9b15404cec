"""A formula with shorter constants, and what that costs."""

from dataclasses import replace
from numbers import Integral
from typing import NamedTuple

import numpy as np

from gpc.codegen.errors import InputError
from gpc.codegen.ir import with_own_code
from gpc.codegen.limits import sample_count
from gpc.firmware.deviation import differences
from gpc.model import Model

MOST_DIGITS = 17
_SAMPLES, _AT_AN_END = 1 << 14, 0.1


class Shift(NamedTuple):
    """Of the results, over the ranges of the inputs."""

    worst: float
    root_mean_square: float


def rounded(model: Model, digits: int) -> Model:
    """See `Model.rounded`."""
    if isinstance(digits, bool) or not isinstance(digits, Integral) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MOST_DIGITS}, not {digits!r}")
    program = with_own_code(model.program)
    program.code["constant"] = [float(f"{each:.{digits}g}") for each in program.code["constant"].tolist()]
    return replace(model, program=program, scores={}, front=(), history={})


def shift_between(model: Model, other: Model) -> Shift | None:
    """None without finite ranges. The worst also looks at their ends."""
    if not model.has_finite_ranges:
        return None
    (low, high), generator = np.array(model.ranges, float).reshape(-1, 2).T, np.random.default_rng(0)
    even = generator.random((count := sample_count(_SAMPLES, len(low)), len(low)))
    shares = np.vstack([even, np.clip(even * (1 + 2 * _AT_AN_END) - _AT_AN_END, 0, 1)])
    with np.errstate(all="ignore"):
        expected, values = (each.predict(low * (1 - shares) + high * shares) for each in (model, other))
        gaps = differences(values, expected, is_relative=False)
        return Shift(float(gaps.max()), float(np.hypot.reduce(gaps[:count]) / np.sqrt(count)))
