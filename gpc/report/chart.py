"""What a plot shows, apart from what draws it: `svg` for the page, and matplotlib in `gpc.plots`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from gpc.codegen.ir import Floats

# Rows of data, a model's curve, a line to compare with, the members of a front, and its chosen one.
Role = Literal["rows", "curve", "guide", "members", "chosen"]

_LARGEST_DRAWN = 1e300  # the span of an axis must not overflow
_MARGIN = 0.05
_LEAST_SPAN = 1e-13  # as a share of the values; any less and ticks could not be told apart
_LOGARITHMIC_RATIO = 20
_LONGEST_LABEL = 36


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    is_log: bool = False
    is_whole: bool = False

    @classmethod
    def around(cls, label: str, values: ArrayLike, may_be_log: bool = False, is_whole: bool = False) -> Self:
        """With a margin. If it may, it is logarithmic when the positive values lie far apart."""
        drawn = drawable(values)
        drawn = drawn[~np.isnan(drawn)]
        positive = drawn[drawn > 1 / _LARGEST_DRAWN]
        label = label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
        if may_be_log and len(positive) and positive.max() > _LOGARITHMIC_RATIO * positive.min():
            low, high = 10 ** np.clip(_with_margin(np.log10(positive)), -301, 301)
            return cls(label, float(low), float(high), True, is_whole)
        return cls(label, *_with_margin(drawn), False, is_whole)

    def placed(self, values: ArrayLike) -> Floats:
        """A logarithmic axis has no place for zero, so an exact fit sits on its end."""
        return np.maximum(drawable(values), self.low) if self.is_log else drawable(values)


class Mark(NamedTuple):
    role: Role
    x: Floats
    y: Floats


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]


def drawable(values: ArrayLike) -> Floats:
    """NaN where there is nothing to draw."""
    numbers = np.asarray(values, float).ravel()
    return np.where(np.abs(numbers) <= _LARGEST_DRAWN, numbers, np.nan)


def _with_margin(values: Floats) -> tuple[float, float]:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    magnitude = max(abs(low), abs(high))
    if magnitude < 1 / _LARGEST_DRAWN:
        return -1.0, 1.0
    margin = _MARGIN * (high - low if high - low > _LEAST_SPAN * magnitude else magnitude)
    return low - margin, high + margin
