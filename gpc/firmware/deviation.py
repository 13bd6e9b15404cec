"""How far code lies from its formula."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gpc.codegen.ir import Floats

if TYPE_CHECKING:  # it loads Numba, which `differences` does without
    from gpc.firmware.domain import Points


class Deviation(NamedTuple):
    """The worst difference. Under a relative loss `worst` is a fraction, and `absolute` is not."""

    worst: float
    at: Floats
    points: int
    is_every_value: bool
    absolute: float

    @classmethod
    def between(cls, values: Floats, expected: Floats, points: Points, is_relative: bool) -> Deviation:
        gaps, errors = differences(values, expected, False), differences(values, expected, is_relative)
        worst = errors.argmax()
        return cls(
            float(errors[worst]), points.rows[worst], len(errors), points.is_every_value, float(gaps.max())
        )


def differences(values: Floats, expected: Floats, is_relative: bool) -> Floats:
    """Where the formula itself is not finite, nothing is asked of the code."""
    with np.errstate(all="ignore"):
        gaps = np.where(
            np.isfinite(expected), np.where(np.isnan(values), np.inf, np.abs(values - expected)), 0
        )
        return np.where(gaps > 0, gaps / np.abs(expected), 0) if is_relative else gaps
